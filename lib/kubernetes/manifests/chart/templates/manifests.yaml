{{- if not .Values.compare }}
  {{- range .Values.hooks }}{{ include "print" . }}{{ end }}
  {{- range .Values.objects }}{{ include "install" (list $ .) }}{{ end }}
  {{- range .Values.manifests }}{{ include "install" (list $ .) }}{{ end }}

  {{- with .Values.differences }}
    {{- $metadata := dict "name" (print "eks-kit-drift." $.Release.Name) }}
    {{- include "print" (dict "apiVersion" "v1" "kind" "Secret" "metadata" $metadata "data" (dict "differences" (toJson . | b64enc))) }}
  {{- end }}
{{- end }}
