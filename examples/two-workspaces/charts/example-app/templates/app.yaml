apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  API_KEY: {{ .Values.apiKey | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: app
          image: public.ecr.aws/nginx/nginx:1.27
          env:
            - name: GREETING
              value: {{ .Values.greeting | quote }}
          envFrom:
            - secretRef:
                name: {{ .Release.Name }}
