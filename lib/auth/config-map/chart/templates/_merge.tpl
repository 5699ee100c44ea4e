{{- /*
Prints one section of aws-auth: the live entries that stay, in their order, then the declared ones.
Takes root, section, text, declared and records. Fills claims, by ARN digest.
*/}}
{{- define "merge" }}
  {{- $job := . }}
  {{- $values := .root.Values }}
  {{- include "readClaims" $job }}
  {{- include "readLive" $job }}

  {{- range $live := $job.live }}
    {{- if not (hasKey $job.declared $live.id) }}
      {{- $arnDigest := sha256sum $live.id | trunc 12 }}
      {{- $wasMine := hasKey $job.mine $arnDigest }}
      {{- $hasAccessEntry := has (regexReplaceAll ":role/.*/" $live.id ":role/") $values.accessEntryNodes }}
      {{- $isKeptNode := and (hasKey $job.nodes $live.id) (or (not $values.pruneNodeRoles) $hasAccessEntry) }}
      {{- if or (not $wasMine) (hasKey $job.theirs $arnDigest) $isKeptNode }}
        {{- include "print" (list $job $live.raw) }}
      {{- end }}
      {{- /* The claim on a node lasts, so that pruneNodeRoles can remove it later. */}}
      {{- if and $wasMine $isKeptNode }}
        {{- $_ := set $job.claims $arnDigest (print $arnDigest ":kept") }}
      {{- end }}
    {{- end }}
  {{- end }}

  {{- range $id, $entry := $job.declared }}
    {{- $arnDigest := sha256sum $id | trunc 12 }}
    {{- $written := dict "username" $entry.username "groups" $entry.groups }}
    {{- include "uniteWithNodes" (dict "job" $job "id" $id "arnDigest" $arnDigest "arn" $entry.arn "written" $written) }}

    {{- /* Owners must agree on a node's username, and on everything for anyone else. */}}
    {{- $agreed := hasPrefix "system:node:" $written.username | ternary list $written.groups }}
    {{- $entryDigest := prepend $agreed $written.username | join "\n" | sha256sum | trunc 8 }}
    {{- range $owner, $theirDigest := get $job.theirs $arnDigest | default dict }}
      {{- if not (has $theirDigest (list $entryDigest "kept")) }}
        {{- include "refuse" (list $job.root (printf "owner %q maps %q with another username or other groups. Declare it alike in both, or in only one." $owner $entry.arn)) }}
      {{- end }}
    {{- end }}
    {{- /* Adding a group to someone's node does not make it ours to prune. */}}
    {{- if or $entry.username (not (hasPrefix "system:node:" $written.username)) }}
      {{- $_ := set $job.claims $arnDigest (print $arnDigest ":" $entryDigest) }}
    {{- end }}

    {{- if eq $job.section "mapAccounts" }}
      {{- include "print" (list $job $id) }}
    {{- else }}
      {{- $raw := dict $job.arnKey $entry.arn }}
      {{- range $key, $value := $written }}
        {{- if $value }}{{ $_ := set $raw $key $value }}{{ end }}
      {{- end }}
      {{- include "print" (list $job $raw) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* Gives `written` the username and groups of the live node entries for its ARN, or refuses to break them. */}}
{{- define "uniteWithNodes" }}
  {{- $job := .job }}
  {{- $written := .written }}
  {{- $liveNodes := get $job.nodes .id | default list }}
  {{- $nodeUsername := get $job.nodeUsernames .id }}
  {{- if and $nodeUsername $written.username (not (hasPrefix "system:node:" $written.username)) }}
    {{- include "refuse" (list $job.root (printf "%q is a live node role, and the username %q would drop its nodes. Remove the username, or give people a role of their own." .arn $written.username)) }}
  {{- end }}
  {{- $_ := set $written "username" ($written.username | default $nodeUsername) }}

  {{- if hasPrefix "system:node:" $written.username }}
    {{- $isClaimed := or (hasKey $job.mine .arnDigest) (hasKey $job.theirs .arnDigest) }}
    {{- range $live := $liveNodes }}
      {{- /* One claimed entry with another username was edited, or its type has changed. Any other serves someone's nodes. */}}
      {{- if and (hasPrefix "system:node:" $live.username) (ne $live.username $written.username) (or (not $isClaimed) (gt (len $liveNodes) 1)) }}
        {{- include "refuse" (list $job.root (printf "%q is live as the node %q, and %q would drop those nodes. Use a role for each type of node." $.arn $live.username $written.username)) }}
      {{- end }}
      {{- $_ := set $written "groups" (concat $written.groups $live.groups | uniq | sortAlpha) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "print" }}
  {{- $job := first . }}
  {{- $yaml := toYaml (rest .) }}
  {{- /* toYaml hides its errors. */}}
  {{- if not $yaml }}
    {{- include "refuse" (list $job.root (printf "the entry %s in %s cannot be written as YAML. Remove its control characters." (last . | toJson) $job.section)) }}
  {{- end }}
  {{- print $yaml "\n" }}
{{- end }}
