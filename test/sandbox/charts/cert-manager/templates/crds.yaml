{{- if .Values.crds.enabled }}
{{- range $kind := list "Certificate" "CertificateRequest" "Issuer" "ClusterIssuer" }}
{{- $plural := print (lower $kind) "s" }}
{{- $schema := dict "type" "object" "x-kubernetes-preserve-unknown-fields" true }}
{{- $version := dict "name" "v1" "served" true "storage" true "subresources" (dict "status" dict) "schema" (dict "openAPIV3Schema" $schema) }}
{{- $scope := eq $kind "ClusterIssuer" | ternary "Cluster" "Namespaced" }}
{{- $anyFields := dict "group" "cert-manager.io" "scope" $scope "names" (dict "kind" $kind "plural" $plural) "versions" (list $version) }}
{{- /* The Helm repository adds upstream's CRDs to this chart where they are at hand. */}}
{{- $upstream := $.Files.Get (print $plural ".crd.yaml") | fromYaml }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ $plural }}.cert-manager.io
  {{- if $.Values.crds.keep }}
  annotations: { helm.sh/resource-policy: keep }
  {{- end }}
spec: {{ $upstream.spec | default $anyFields | toJson }}
{{- end }}
{{- end }}
