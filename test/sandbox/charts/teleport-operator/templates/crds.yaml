{{- $open := dict "type" "object" "x-kubernetes-preserve-unknown-fields" true }}
{{- /* As in Teleport's CRDs, a label's values have no type. */}}
{{- $labels := dict "type" "object" "additionalProperties" (dict "x-kubernetes-preserve-unknown-fields" true) }}
{{- $logins := dict "type" "array" "items" (dict "type" "string") }}
{{- $conditions := merge (dict "properties" (dict "logins" $logins "node_labels" $labels "kubernetes_labels" $labels)) $open }}
{{- $roleFields := dict "allow" $conditions "deny" $conditions "options" $open }}
{{- /* A later version has one more field, so that a test can see a CRD change. */}}
{{- if semverCompare ">=19" .Chart.Version }}{{ $_ := set $roleFields "added" $open }}{{ end }}
{{- $role := dict "type" "object" "properties" $roleFields }}
{{- $types := list
  (list "TeleportRole" "teleportroles" "v5" $role)
  (list "TeleportRoleV7" "teleportrolesv7" "v1" $role)
  (list "TeleportRoleV8" "teleportrolesv8" "v1" $role)
  (list "TeleportUser" "teleportusers" "v2" $open)
  (list "TeleportProvisionToken" "teleportprovisiontokens" "v2" $open)
}}
{{- if ne .Values.installCRDs "never" }}
{{- range $types }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ index . 1 }}.resources.teleport.dev
spec:
  group: resources.teleport.dev
  scope: Namespaced
  names: { kind: {{ index . 0 }}, plural: {{ index . 1 }} }
  versions:
    - name: {{ index . 2 }}
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, properties: { metadata: { type: object }, spec: {{ index . 3 | toJson }} } }
{{- end }}
{{- end }}
