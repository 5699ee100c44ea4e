{{- /*
Prints one section of aws-auth: the live entries that stay, in their order, then the declared ones.
Takes a job and the section's name. Fills the job's claims, and notes in `rewritten` whether the section changed.
*/}}
{{- define "merge" }}
  {{- $job := first . }}
  {{- $section := last . }}
  {{- $claims := get $job.claims $section }}

  {{- range $entry := get $job.sections $section }}
    {{- $isRevoked := hasKey $job.revoked (regexReplaceAll ":role/.*/" $entry.id ":role/") }}
    {{- $isListed := hasKey $job.removes $entry.key }}
    {{- $isRemoved := and $isListed (not (hasKey $job.theirs $entry.key)) }}
    {{- if or (hasKey $job.declared $entry.key) $isRemoved (and $isListed $isRevoked) }}
      {{- $_ := set $job.rewritten $section true }}
      {{- if and $isRemoved (not $isRevoked) }}{{ include "requireAsPlanned" (list $job $entry) }}{{ end }}
    {{- else }}
      {{- include "print" (list $job $section $entry.raw) }}
      {{- /* The claim lasts while the entry does, so that a later deploy can remove it. */}}
      {{- if and (hasKey $job.mine $entry.key) (not $isListed) }}
        {{- $_ := set $claims $entry.key (print $entry.key ":kept") }}
      {{- end }}
    {{- end }}
  {{- end }}

  {{- range $entry := get $job.bySection $section }}
    {{- $_ := set $job.rewritten $section true }}
    {{- $isNode := hasKey $job.root.Values.nodes $entry.key }}
    {{- $written := dict "username" ($entry.username | default (get $job.root.Values.usernames $entry.key)) "groups" $entry.groups }}

    {{- range $live := get $job.live $entry.key | default list }}
      {{- if and $isNode (eq $live.username $written.username) (ne $live.digest (get $job.mine $entry.key)) }}
        {{- /* A node never loses a group, not even one that EKS has added since the plan. */}}
        {{- $_ := set $written "groups" (concat $written.groups $live.groups | uniq | sortAlpha) }}
      {{- else if and (ne $live.digest (include "digest" $written)) (ne $live.digest (get $job.mine $entry.key)) }}
        {{- include "requireAsPlanned" (list $job $live) }}
      {{- end }}
    {{- end }}

    {{- /* Owners must agree on a node's username, and on the whole mapping of anyone else. */}}
    {{- $digest := include "digest" ($isNode | ternary (dict "username" $written.username "groups" list) $entry) }}
    {{- range $owner, $theirDigest := get $job.theirs $entry.key | default dict }}
      {{- if not (has $theirDigest (list $digest "kept")) }}
        {{- include "refuse" (list $job.root (printf "owner %q maps %q with another username or other groups. Declare it alike in both, or in only one." $owner $entry.arn)) }}
      {{- end }}
    {{- end }}
    {{- /* Adding a group to someone's node does not make it ours to prune. */}}
    {{- if or $entry.username (not $isNode) }}
      {{- $_ := set $claims $entry.key (print $entry.key ":" $digest) }}
    {{- end }}

    {{- if eq $section "mapAccounts" }}
      {{- include "print" (list $job $section $entry.arn) }}
    {{- else }}
      {{- $raw := dict (eq $section "mapRoles" | ternary "rolearn" "userarn") $entry.arn }}
      {{- range $key, $value := $written }}
        {{- if $value }}{{ $_ := set $raw $key $value }}{{ end }}
      {{- end }}
      {{- include "print" (list $job $section $raw) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* Takes a job and a live entry that is about to go. Refuses unless the plan saw that entry. */}}
{{- define "requireAsPlanned" }}
  {{- $job := first . }}
  {{- $entry := last . }}
  {{- if not (or $job.isUnchanged (contains $entry.digest (get $job.saw $entry.key))) }}
    {{- include "refuse" (list $job.root (printf "the entry for %q in aws-auth has changed since the plan, so nothing was written. Plan again." $entry.id)) }}
  {{- end }}
{{- end }}

{{- /* Takes a job, a section's name and an item of it. */}}
{{- define "print" }}
  {{- $job := first . }}
  {{- $yaml := toYaml (list (last .)) }}
  {{- /* toYaml hides its errors. */}}
  {{- if not $yaml }}
    {{- include "refuse" (list $job.root (printf "the entry %s in %s cannot be written as YAML. Remove its control characters." (last . | toJson) (index . 1))) }}
  {{- end }}
  {{- print (replace $job.root.Values.reading.textMark "" $yaml) "\n" }}
{{- end }}
