{{- if .Values.enabled }}
# The stand-in operator runs in a namespace for as long as this is there.
apiVersion: v1
kind: ConfigMap
metadata:
  name: teleport-operator
data:
  values: {{ .Values | toJson | toJson }}
{{- end }}
