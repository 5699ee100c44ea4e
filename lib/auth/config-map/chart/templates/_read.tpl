{{- /*
Adds to a job:
  mine    this owner's claims: from ARN digest to entry digest
  theirs  the claims of the other owners that are deployed: from ARN digest, to owner, to entry digest
*/}}
{{- define "readClaims" }}
  {{- $job := . }}
  {{- $owner := $job.root.Values.owner }}
  {{- $_ := set $job "mine" dict }}
  {{- $_ := set $job "theirs" dict }}
  {{- range $name := append (keys $job.markers) $owner | uniq }}
    {{- $annotation := print "cdktf-eks-kit/owner." $name }}
    {{- /* A marker's copy stands in when aws-auth has lost its annotations. */}}
    {{- with get $job.annotations $annotation | default (dig $name "record" "" $job.markers) }}
      {{- $record := fromJson . }}
      {{- if ne (toString $record.version) "1" }}
        {{- include "refuse" (list $job.root (printf "the annotation %s on aws-auth is not a record of format 1. Upgrade cdktf-eks-kit, or remove the annotation if it was edited by hand." $annotation)) }}
      {{- end }}
      {{- range $section := list "mapRoles" "mapUsers" "mapAccounts" }}
        {{- range $claim := get $record $section | default list }}
          {{- $digests := splitList ":" $claim }}
          {{- if eq $name $owner }}
            {{- $_ := set $job.mine (first $digests) (last $digests) }}
          {{- else }}
            {{- $byOwner := get $job.theirs (first $digests) | default dict }}
            {{- $_ := set $job.theirs (first $digests) (set $byOwner $name (last $digests)) }}
          {{- end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /*
Takes a job and a section's name. Adds to the job:
  sections  the section's entries, each as { key, id, raw, username, groups, digest }, under keys that sort in the live order
  live      the same entries, in a list under each ARN digest
A section that is not a list of entries is left out.
*/}}
{{- define "readSection" }}
  {{- $job := first . }}
  {{- $section := last . }}
  {{- $rules := $job.root.Values.reading }}
  {{- $isAccounts := eq $section "mapAccounts" }}
  {{- $text := get $job.data $section }}

  {{- $items := list }}
  {{- if not (regexMatch $rules.blankSection $text) }}
    {{- $items = regexReplaceAll $rules.retypedValue $text (print "${1}" $rules.textMark "${2}") | fromYamlArray | compact }}
  {{- end }}
  {{- $isList := true }}
  {{- range $raw := $items }}
    {{- /* fromYamlArray returns its error as the only item. */}}
    {{- if or (not (kindIs ($isAccounts | ternary "string" "map") $raw)) (and $isAccounts (hasPrefix "error " (toString $raw))) }}
      {{- $isList = false }}
    {{- end }}
  {{- end }}

  {{- if $isList }}
    {{- $entries := dict }}
    {{- range $index, $raw := $items }}
      {{- $plain := toJson (list $raw) | replace $rules.textMark "" | mustFromJson | first }}
      {{- $entry := dict "raw" $raw "id" $plain "username" "" "groups" list }}
      {{- if $isAccounts }}
        {{- /* Written in quotes, an id keeps its leading zeros for every reader. */}}
        {{- $_ := set $entry "raw" $plain }}
      {{- else }}
        {{- $fields := dict }}
        {{- range $key, $value := $plain }}{{ $_ := set $fields (lower $key) $value }}{{ end }}
        {{- $_ := set $entry "id" (get $fields (eq $section "mapRoles" | ternary "rolearn" "userarn") | toString | lower) }}
        {{- $_ := set $entry "username" ($fields.username | default "" | toString) }}
        {{- $_ := set $entry "groups" ($fields.groups | toStrings | uniq | sortAlpha) }}
      {{- end }}
      {{- $key := sha256sum $entry.id | trunc 12 }}
      {{- $_ := set $entry "key" $key }}
      {{- $_ := set $entry "digest" (include "digest" $entry) }}
      {{- /* A map, because `append` copies its list each time. */}}
      {{- $_ := set $entries (printf "%06d" $index) $entry }}
      {{- $_ := set $job.live $key (append (get $job.live $key | default list) $entry) }}
    {{- end }}
    {{- $_ := set $job.sections $section $entries }}
  {{- end }}
{{- end }}

{{- /* Prints the entry digest of { username, groups }. */}}
{{- define "digest" }}
  {{- prepend .groups .username | join "\n" | sha256sum | trunc 8 }}
{{- end }}
