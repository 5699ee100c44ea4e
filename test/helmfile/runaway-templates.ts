const DEPTH = /v.gotmpl:\d: the template nests more than 400 levels deep/;
const STEPS = /v.gotmpl:\d: the template takes more than 5000000 steps/;
const SIZE = /v.gotmpl:\d: the template makes more than 4194304 bytes/;
const FOREVER = "{{ range 1000000000000 }}";
const DOUBLED_LIST = "{{ $l := list }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}";

/** Templates that would take all of a machine's time or memory, each with its error. */
export const RUNAWAY_TEMPLATES: [name: string, template: string, message: RegExp][] = [
  ["a template that calls itself", '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', DEPTH],
  ["an include that calls itself", '{{ define "a" }}{{ include "a" . | upper }}{{ end }}{{ include "a" . }}', DEPTH],
  ["a tpl that calls itself", '{{ tpl "{{ tpl . . }}" "{{ tpl . . }}" }}', DEPTH],
  [
    "calls that double",
    '{{ define "a" }}{{ if . }}{{ template "a" sub . 1 }}{{ template "a" sub . 1 }}{{ end }}{{ end }}{{ template "a" 60 }}',
    STEPS,
  ],
  ["a map that holds itself", '{{ $m := dict }}{{ set $m "m" $m | toYaml }}', DEPTH],
  ["deep parentheses", `{{ ${"(".repeat(100_000)} }}`, DEPTH],
  ["deep blocks", "{{ if 1 }}".repeat(100_000), DEPTH],
  ["an empty loop", `${FOREVER}{{ end }}`, STEPS],
  ["loops in loops", "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}", STEPS],
  ["a loop that writes", `${FOREVER}a line of text\n{{ end }}`, SIZE],
  ["a loop that fails", `${FOREVER}\n- {{ .absent }}{{ end }}`, STEPS],
  ["a loop that keeps maps", `{{ $m := dict }}${FOREVER}{{ $m = dict "m" $m }}{{ end }}`, STEPS],
  [
    "a loop that keeps text",
    `{{ $l := list }}${FOREVER}{{ $l = append $l (repeat 4000000 "a" | upper) }}{{ end }}`,
    STEPS,
  ],
  ["a loop that reads YAML", `${FOREVER}{{ $_ := fromYaml "[a, b, c]" }}{{ end }}`, STEPS],
  ["a loop over patterns", `${FOREVER}{{ regexReplaceAll (print "(a|b)*" .) "abab" "" }}{{ end }}`, STEPS],
  ["a huge until", "{{ until 1000000000000 }}", STEPS],
  ["a huge repeat", '{{ repeat 1000000000000 "a" }}', SIZE],
  ["a huge indent", '{{ repeat 100000 "\\n" | indent 100000 }}', SIZE],
  ["a huge width", '{{ printf "%999999999d" 1 }}', SIZE],
  ["a huge replacement", '{{ $a := repeat 100000 "a" }}{{ replace "a" $a $a }}', SIZE],
  ["a huge split", '{{ $a := repeat 4000000 "a" }}{{ splitList "" $a }}', STEPS],
  ["text that doubles", '{{ $a := "a" }}{{ range 60 }}{{ $a = print $a $a }}{{ end }}', SIZE],
  ["a list that doubles", "{{ $l := list 1 }}{{ range 60 }}{{ $l = concat $l $l }}{{ end }}", STEPS],
  ["printing a list that shares its halves", `${DOUBLED_LIST}{{ toJson $l }}`, /bytes|steps/],
  ["copying a list that shares its halves", `${DOUBLED_LIST}{{ deepCopy $l }}`, STEPS],
  ["too many values", '  [{{ repeat 2000000 "a," }}]', /the document expands to more than 500000 values/],
];
