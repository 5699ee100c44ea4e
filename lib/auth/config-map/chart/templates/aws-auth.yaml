{{- $values := .Values }}
{{- $list := $values.list | b64dec | mustFromJson }}
{{- $live := lookup "v1" "ConfigMap" "kube-system" "aws-auth" }}
{{- $liveData := $live.data | default dict }}
{{- $annotations := dig "metadata" "annotations" dict $live }}
{{- $recordKey := print "cdktf-eks-kit/owner." $values.owner }}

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

{{- /* The records of this owner and the living ones. A marker's copy stands in when aws-auth has lost its annotations. */}}
{{- $records := dict }}
{{- range $owner := append (keys $markers) $values.owner }}
  {{- $key := print "cdktf-eks-kit/owner." $owner }}
  {{- with get $annotations $key | default (dig $owner "record" "" $markers) }}
    {{- $record := fromJson . }}
    {{- if ne (toString $record.version) "1" }}
      {{- include "refuse" (list $ (printf "the annotation %s on aws-auth is not a record of format 1. Upgrade cdktf-eks-kit, or remove the annotation if it was edited by hand." $key)) }}
    {{- end }}
    {{- $_ := set $records $owner $record }}
  {{- end }}
{{- end }}

{{- /* For each section, what this owner declares, by lowercase ARN or account id. */}}
{{- $declared := dict "mapRoles" dict "mapUsers" dict "mapAccounts" dict }}
{{- range $entry := $list.entries }}
  {{- $section := contains ":role/" $entry.arn | ternary "mapRoles" "mapUsers" }}
  {{- $_ := set (get $declared $section) (lower $entry.arn) $entry }}
{{- end }}
{{- range $id := $list.accounts }}
  {{- $_ := set $declared.mapAccounts $id (dict "arn" $id "username" "" "groups" list) }}
{{- end }}

{{- $data := dict }}
{{- $record := dict "version" 1 "digest" $values.digest }}
{{- range $section, $entries := $declared }}
  {{- $job := dict "root" $ "section" $section "text" (get $liveData $section) "declared" $entries "records" $records "claims" dict }}
  {{- if or $entries (dig $values.owner $section list $records) }}
    {{- $_ := set $data $section (include "merge" $job | default "[]\n") }}
    {{- $_ := set $record $section (values $job.claims | sortAlpha) }}
  {{- else if hasKey $liveData $section }}
    {{- /* Copied, since Helm deletes a key that the last revision had and this one lacks. */}}
    {{- $_ := set $data $section $job.text }}
  {{- end }}
{{- end }}

{{- $ownAnnotations := dict "helm.sh/resource-policy" "keep" $recordKey (toJson $record) }}
{{- include "checkSize" (list $ "data" 1048576 $data $liveData) }}
{{- include "checkSize" (list $ "annotations" 262144 $ownAnnotations $annotations) }}

{{- /* The marker comes first: claims without one count for nothing. */}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $markerName }}
  namespace: kube-system
data: {{ dict "stateId" $values.stateId "stamp" $values.stamp "record" (toJson $record) | toJson }}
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
