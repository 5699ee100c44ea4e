{{- if .Values.enabled }}
# The stand-in operator runs in a namespace for as long as this is there.
apiVersion: v1
kind: ConfigMap
metadata:
  name: teleport-operator
data:
  values: {{ .Values | toJson | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-operator
  labels: { app.kubernetes.io/component: operator }
spec:
  selector:
    matchLabels: { app: operator }
  template:
    metadata:
      labels: { app: operator }
    spec:
      containers: [{ name: operator, image: teleport-operator }]
{{- end }}
