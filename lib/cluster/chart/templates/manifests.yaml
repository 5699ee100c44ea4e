{{- range $object := .Values.manifests }}
  {{- if $.Values.keepOnDestroy }}
    {{- $annotations := $object.metadata.annotations | default dict }}
    {{- $_ := set $object.metadata "annotations" (set $annotations "helm.sh/resource-policy" "keep") }}
  {{- end }}
  {{- /* JSON, because Helm strips "<no value>" from plain text. It is read back as YAML, which forbids DEL and the C1 controls unescaped. */}}
  {{- $json := toJson $object }}
  {{- range $code := untilStep 127 160 1 }}
    {{- $json = replace (printf "%c" $code) (printf "\\u%04x" $code) $json }}
  {{- end }}
---
{{ $json }}
{{- end }}
