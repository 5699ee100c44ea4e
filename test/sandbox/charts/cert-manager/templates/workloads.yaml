{{- $version := .Chart.AppVersion }}
{{- $args := dict
  "controller" (list
    (print "--cluster-resource-namespace=" (.Values.clusterResourceNamespace | default .Release.Namespace))
    (print "--acme-http01-solver-image=" .Values.acmesolver.image.repository ":" $version)
    (print "--feature-gates=" .Values.featureGates))
  "webhook" (list (print "--secure-port=" .Values.webhook.securePort))
  "cainjector" list }}
{{- range $component, $values := dict "controller" .Values "webhook" .Values.webhook "cainjector" .Values.cainjector }}
{{- $labels := dict "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $component | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $component }}
spec:
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      serviceAccountName: {{ $.Release.Name }}
      priorityClassName: {{ $.Values.global.priorityClassName | quote }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      containers:
        - name: {{ $component }}
          resources: {{ toJson $values.resources }}
          image: {{ $values.image.repository }}:{{ $version }}
          args: {{ get $args $component | toJson }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-startupapicheck
  annotations: { helm.sh/hook: post-install }
spec:
  template:
    spec:
      restartPolicy: OnFailure
      nodeSelector: {{ toJson .Values.startupapicheck.nodeSelector }}
      tolerations: {{ toJson .Values.startupapicheck.tolerations }}
      containers:
        - name: check
          image: {{ .Values.startupapicheck.image.repository }}:{{ $version }}
