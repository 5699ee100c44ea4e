{{- /* Takes the edit and the live ConfigMap, which is empty if there is none. Prints the key's new value. */}}
{{- define "wanted" }}
  {{- $edit := first . }}
  {{- $live := last . }}
  {{- $place := printf "%s: the ConfigMap kube-system/%s" $edit.author $edit.name }}
  {{- $owner := get (($live.metadata | default dict).annotations | default dict) "meta.helm.sh/release-name" }}
  {{- if and $owner (ne $owner $edit.releaseName) }}
    {{- fail (printf "%s belongs to the Helm release %q, whose next upgrade would undo this change. %s" $place $owner $edit.adviceIfOwned) }}
  {{- end }}

  {{- if not $edit.part }}{{ $edit.text }}
  {{- else }}
    {{- $current := get ($live.data | default dict) $edit.key }}
    {{- if not $current }}{{ fail (printf "%s has no %s to add to. Install its software first, or use a ManagedAddon." $place $edit.key) }}{{ end }}
    {{- range $edit.conflicts }}
      {{- if regexReplaceAllLiteral $edit.part $current "" | regexMatch .pattern }}{{ fail (print $edit.author ": " .problem) }}{{ end }}
    {{- end }}
    {{- if regexMatch $edit.part $current }}{{ regexReplaceAllLiteral $edit.part $current $edit.text }}
    {{- else if $edit.text }}{{ printf "%s\n%s" (trimSuffix "\n" $current) $edit.text }}
    {{- else }}{{ $current }}
    {{- end }}
  {{- end }}
{{- end }}
