{{- $deadline := toDate "2006-01-02T15:04:05Z07:00" .Values.deadline }}
{{- /* A template cannot sleep, and bcrypt takes about 50 ms. The count ends the wait on a worker whose clock is behind. */}}
{{- range until 1000 }}
  {{- if $deadline.Before now }}{{ break }}{{ end }}
  {{- $_ := bcrypt "wait" }}
{{- end }}
