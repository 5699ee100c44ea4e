{{- /* Adds to a job: mine, from ARN digest to entry digest, and theirs, from ARN digest to each other owner's. */}}
{{- define "readClaims" }}
  {{- $job := . }}
  {{- $_ := set $job "mine" dict }}
  {{- $_ := set $job "theirs" dict }}
  {{- range $owner, $record := $job.records }}
    {{- range $claim := get $record $job.section | default list }}
      {{- $digests := splitList ":" $claim }}
      {{- if eq $owner $job.root.Values.owner }}
        {{- $_ := set $job.mine (first $digests) (last $digests) }}
      {{- else }}
        {{- $byOwner := get $job.theirs (first $digests) | default dict }}
        {{- $_ := set $job.theirs (first $digests) (set $byOwner $owner (last $digests)) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /*
Adds to a job:
  live           each entry as { id, raw, username, groups }, under a key that sorts in the live order
  nodes          the node entries of each lowercase ARN
  nodeUsernames  the username of each node role, under its ARN with and without the path
*/}}
{{- define "readLive" }}
  {{- $job := . }}
  {{- $isAccounts := eq $job.section "mapAccounts" }}
  {{- $_ := set $job "arnKey" (eq $job.section "mapRoles" | ternary "rolearn" "userarn") }}
  {{- range $key := list "live" "nodes" "nodeUsernames" }}{{ $_ := set $job $key dict }}{{ end }}

  {{- $text := $job.text }}
  {{- if $isAccounts }}
    {{- /* As numbers, account ids would lose their leading zeros. */}}
    {{- $text = regexReplaceAll `["']?\b(\d+)\b["']?` $text `"$1"` }}
  {{- end }}

  {{- range $index, $raw := fromYamlArray $text | compact }}
    {{- /* fromYamlArray returns its error as the only item. */}}
    {{- if or (not (kindIs ($isAccounts | ternary "string" "map") $raw)) (and $isAccounts (hasPrefix "error " (toString $raw))) }}
      {{- include "refuse" (list $job.root (printf "%s in the live aws-auth is not a YAML list of entries (%v). Repair it in the cluster; nothing was written." $job.section $raw)) }}
    {{- end }}

    {{- $live := dict "id" $raw "raw" $raw }}
    {{- if not $isAccounts }}
      {{- $fields := dict }}
      {{- range $key, $value := $raw }}{{ $_ := set $fields (lower $key) $value }}{{ end }}
      {{- $_ := set $live "id" (get $fields $job.arnKey | toString | lower) }}
      {{- $_ := set $live "username" ($fields.username | default "" | toString) }}
      {{- $_ := set $live "groups" ($fields.groups | toStrings) }}

      {{- $hasNodeUsername := hasPrefix "system:node:" $live.username }}
      {{- if or $hasNodeUsername (has "system:nodes" $live.groups) }}
        {{- $_ := set $job.nodes $live.id (append (get $job.nodes $live.id | default list) $live) }}
      {{- end }}
      {{- if $hasNodeUsername }}
        {{- $_ := set $job.nodeUsernames $live.id $live.username }}
        {{- $_ := set $job.nodeUsernames (regexReplaceAll ":role/.*/" $live.id ":role/") $live.username }}
      {{- end }}
    {{- end }}
    {{- /* A map, because `append` copies its list each time. */}}
    {{- $_ := set $job.live (printf "%06d" $index) $live }}
  {{- end }}
{{- end }}
