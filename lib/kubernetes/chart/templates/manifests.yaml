{{- range $object := .Values.manifests }}
  {{- if $.Values.keepOnDestroy }}
    {{- $annotations := $object.metadata.annotations | default dict }}
    {{- $_ := set $object.metadata "annotations" (set $annotations "helm.sh/resource-policy" "keep") }}
  {{- end }}
  {{- /* JSON, because Helm strips "<no value>" from plain text. It is read back as YAML, where U+0085 would end a line. */}}
---
{{ toJson $object | replace "\u0085" `\u0085` }}
{{- end }}
