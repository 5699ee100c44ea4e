import { COMMON_FUNCTIONS } from "../../../lib/helmfile/functions/common";
import { REFUSED } from "../../../lib/helmfile/functions/refused";
import { differences } from "./compare-templates";
import { BAD_CALLS, CALLS } from "./function-calls";
import { generateTemplates } from "./generator";

const inBraces = (calls: string[]) => calls.map((call) => `{{ ${call} }}`);

test("every function is among the calls", () => {
  const called = new Set([...CALLS, ...BAD_CALLS].flatMap((call) => call.split(/\W+/)));

  expect([...COMMON_FUNCTIONS.keys()].filter((name) => !called.has(name) && !(name in REFUSED))).toEqual([]);
});

test("every function gives what it gives in helmfile", async () => {
  expect(await differences(inBraces(CALLS))).toEqual({ failing: [], different: [] });
});

test("a call that helmfile refuses is refused", async () => {
  expect(await differences(inBraces(BAD_CALLS))).toEqual({ failing: inBraces(BAD_CALLS), different: [] });
});

test("the language is Go's", async () => {
  const templates = [
    "a \n {{- 1 -}} \n b {{-3}} {{ 1 }}\u00A0{{- 2 }}",
    "{{ 0x1F }} {{ 0o17 }} {{ 017 }} {{ 0b11 }} {{ 1_000 }} {{ +1 }} {{ 1e3 }} {{ .5 }} {{ 1. }} {{ 1e-7 }} {{ 'é' }} {{ '\\n' }} {{ '\\'' }}",
    '{{ `a\\n"}}\n` }} {{ "\\u00e9\\x41\\101}}" }}',
    "{{ .none }} {{ .mixed }} {{ .map }} {{ $.map.inner.x }} {{ (index .people 0).name }} {{ (.map).a }}",
    "{{ range 3 }}{{ . }}{{ end }} {{ range $i := add 1 1 }}{{ typeOf $i }}{{ end }} {{ range .none }}x{{ else }}y{{ end }}",
    "{{ range $k, $v := .map }}{{ $k }}={{ $v }};{{ end }}{{ range .mixed }}{{ . }},{{ end }}",
    "{{ range .words }}{{ range $.nothing }}{{ else }}{{ break }}{{ end }}{{ . }}{{ end }}",
    "{{ range .words }}{{ range $.nothing }}{{ else }}{{ continue }}{{ end }}{{ . }}{{ end }}",
    "{{ $a := 1 }}{{ if true }}{{ $a := 2 }}{{ $a = 3 }}{{ end }}{{ $a }}{{ with $a = 4 }}{{ end }}{{ $a }}{{ ($b := 5) }}{{ $b }}",
    '{{ and 0 (fail "no") }} {{ or 1 (fail "no") }} {{ 5 | and 1 }} {{ 1 | or 0 | print 2 }} {{ 1 | }}',
    '{{ define "a" }}[{{ . }}{{ $ }}]{{ end }}{{ template "a" }}{{ template "a" 1 }}{{ block "b" 2 }}{{ . }}{{ end }}{{ template "b" 3 }}',
    '{{ define "greet" }}own{{ end }}{{ template "twice" 1 }}',
    '{{ define "greet" }} {{ end }}{{ template "greet" 1 }}',
    '{{ define "n" }}{{ if gt . 0 }}{{ . }}{{ include "n" (sub . 1) }}{{ end }}{{ end }}{{ include "n" 100 }}',
    '{{ $m := dict }}{{ $_ := set $m "größe" .map }}{{ $_ := set .map "a" 9 }}{{ $m.größe.a }}{{ $1 := 2 }}{{ $1 }}',
    "{{ print\n  1\n  2 }}{{(1)}}{{.word|upper}}{{$x:=1}}",
  ];

  expect(await differences(templates)).toEqual({ failing: [], different: [] });
});

test("a template that Go refuses is refused", async () => {
  const templates = [
    ...inBraces([
      ".absent",
      ".none.a",
      ".word.a",
      ".words.a",
      ".map.a 1",
      "1 | 2",
      "nope",
      "$x",
      "$x = 1",
      "",
      "(1",
      "1)",
      '"a',
      '"\\q"',
      "09",
      "1x",
    ]),
    ...inBraces([
      "end",
      "else",
      "break",
      "if",
      "if true",
      "nil",
      ".map.my-key",
      'template "absent"',
      "template .word",
      '"a""b"',
      "$a, $b := 1",
      "/* a",
    ]),
    "{{ 1",
    "{{ if false }}{{ nope }}{{ end }}",
    "{{ if true }}{{ $a := 1 }}{{ end }}{{ $a }}",
    "{{ if true }}{{ else }}{{ else }}{{ end }}",
    "{{ range .word }}{{ end }}",
    "{{ range $a, $b := 2 }}{{ end }}",
    '{{ if true }}{{ define "a" }}{{ end }}{{ end }}',
    '{{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}',
    '{{ $a := 1 }}{{ define "a" }}{{ $a }}{{ end }}',
    '{{ define "a" }}1{{ end }}{{ tpl "{{ include `a` . }}" . }}',
  ];

  expect(await differences(templates)).toEqual({ failing: templates, different: [] });
});

test("generated templates give what they give in helmfile", async () => {
  const { failing, different } = await differences(generateTemplates(Number(process.env.SEED ?? 1), 1000));

  expect(different).toEqual([]);
  expect(failing.length).toBeLessThan(50);
});
