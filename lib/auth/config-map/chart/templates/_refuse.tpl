{{- /* Stops before anything is written. Takes the root and a message. */}}
{{- define "refuse" }}
  {{- print (first .).Values.construct ": " (last .) | fail }}
{{- end }}

{{- /* Takes the root, what is measured, its limit in bytes, our keys, and the live keys that they are laid over. */}}
{{- define "checkSize" }}
  {{- $ours := index . 3 }}
  {{- $size := 0 }}
  {{- range $key, $text := $ours }}{{ $size = add $size (len $key) (len $text) }}{{ end }}
  {{- range $key, $text := index . 4 }}
    {{- if not (hasKey $ours $key) }}{{ $size = add $size (len $key) (len $text) }}{{ end }}
  {{- end }}
  {{- if gt $size (index . 2) }}
    {{- include "refuse" (list (first .) (printf "with what others wrote, the %s of aws-auth would take %d bytes, and Kubernetes allows %d. Remove entries, or move to access entries with mode API." (index . 1) $size (index . 2))) }}
  {{- end }}
{{- end }}
