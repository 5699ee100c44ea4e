# Nothing in the sandbox gives it an address, so a release that waited would hang.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  type: LoadBalancer
  ports: [{ port: 443 }]
{{- if .Values.operator.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: teleport-operator
data:
  values: {{ .Values | toJson | toJson }}
{{- end }}
