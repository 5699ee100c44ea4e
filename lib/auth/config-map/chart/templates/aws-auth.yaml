{{- $values := .Values }}
{{- $plan := $values.memory.plan }}
{{- $live := lookup "v1" "ConfigMap" "kube-system" "aws-auth" }}
{{- $liveData := $live.data | default dict }}
{{- $annotations := dig "metadata" "annotations" dict $live }}
{{- $recordKey := print "cdktf-eks-kit/owner." $values.owner }}
{{- $stampKey := print "cdktf-eks-kit/stamp." $values.owner }}

{{- /* An owner is alive while its marker is there. */}}
{{- $markers := dict }}
{{- range (lookup "v1" "ConfigMap" "kube-system" "").items }}
  {{- if hasPrefix "aws-auth-owner-" .metadata.name }}
    {{- $_ := set $markers (trimPrefix "aws-auth-owner-" .metadata.name) (.data | default dict) }}
  {{- end }}
{{- end }}
{{- $markerName := print "aws-auth-owner-" $values.owner }}
{{- if ne (dig $values.owner "stateId" $values.stateId $markers) $values.stateId }}
  {{- include "refuse" (list $ (printf "owner %q belongs to another Terraform state. Set another owner. If that state is lost, delete the ConfigMap kube-system/%s and apply again." $values.owner $markerName)) }}
{{- end }}

{{- $job := dict "root" $ "data" $liveData "annotations" $annotations "markers" $markers }}
{{- range $name := list "sections" "live" "declared" "removes" "revoked" "saw" "rewritten" }}{{ $_ := set $job $name dict }}{{ end }}
{{- range $name := list "bySection" "claims" }}{{ $_ := set $job $name (dict "mapRoles" dict "mapUsers" dict "mapAccounts" dict) }}{{ end }}
{{- include "readClaims" $job }}

{{- /* The values keep a plan after it has been carried out. Its removals must not happen a second time. */}}
{{- if ne (get $annotations $stampKey) $plan.stamp }}
  {{- range $plan.removes }}{{ $_ := set $job.removes . true }}{{ end }}
  {{- $_ := set $job "saw" $plan.saw }}
  {{- $_ := set $job "isUnchanged" (eq $plan.resourceVersion (dig "metadata" "resourceVersion" "" $live)) }}
{{- end }}
{{- range $values.revoked }}{{ $_ := set $job.revoked . true }}{{ end }}

{{- range $entry := concat $values.list.entries $values.list.accounts }}
  {{- $section := "mapAccounts" }}
  {{- if kindIs "string" $entry }}
    {{- $entry = dict "arn" $entry "username" "" "groups" list }}
  {{- else }}
    {{- $section = contains ":role/" $entry.arn | ternary "mapRoles" "mapUsers" }}
  {{- end }}
  {{- $key := lower $entry.arn | sha256sum | trunc 12 }}
  {{- $_ := set $job.declared $key true }}
  {{- $_ := set (get $job.bySection $section) (lower $entry.arn) (dict "key" $key "arn" $entry.arn "username" $entry.username "groups" $entry.groups) }}
{{- end }}

{{- range $section, $_ := $job.bySection }}{{ include "readSection" (list $job $section) }}{{ end }}
{{- $data := dict }}
{{- $record := dict "version" 1 "digest" $values.digest }}
{{- range $section, $declared := $job.bySection }}
  {{- $text := "" }}
  {{- if hasKey $job.sections $section }}
    {{- $text = include "merge" (list $job $section) | default "[]\n" }}
  {{- else if or $declared (and $job.removes (not $job.isUnchanged)) }}
    {{- include "refuse" (list $ (printf "%s in the live aws-auth is not a YAML list of entries. Repair it in the cluster; nothing was written." $section)) }}
  {{- end }}
  {{- if hasKey $job.rewritten $section }}
    {{- $_ := set $data $section $text }}
  {{- else if hasKey $liveData $section }}
    {{- /* Copied, since Helm deletes a key that the last revision had and this one lacks. */}}
    {{- $_ := set $data $section (get $liveData $section) }}
  {{- end }}
  {{- with get $job.claims $section }}{{ $_ := set $record $section (values . | sortAlpha) }}{{ end }}
{{- end }}

{{- $ownAnnotations := dict "helm.sh/resource-policy" "keep" $recordKey (toJson $record) $stampKey $plan.stamp }}
{{- include "checkSize" (list $ "data" 1048576 $data $liveData) }}
{{- include "checkSize" (list $ "annotations" 262144 $ownAnnotations $annotations) }}

{{- /* The marker comes first: claims without one count for nothing. */}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $markerName }}
  namespace: kube-system
{{- $memory := merge (dict "first" $values.first "later" $values.later) $values.memory }}
data: {{ dict "stateId" $values.stateId "stamp" $plan.stamp "record" (toJson $record) "memory" (toJson $memory) | toJson }}
{{- /* Always there, even with nothing to write: Helm deletes an object that a revision leaves out. */}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: aws-auth
  namespace: kube-system
  {{- /* The leading zero makes it differ from the live text, so Helm's patch carries it and a stale write is refused. */}}
  resourceVersion: "0{{ dig "metadata" "resourceVersion" "1" $live }}"
  annotations: {{ toJson $ownAnnotations }}
{{- /* JSON, because Helm strips "<no value>" from plain text. */}}
data: {{ toJson $data }}
