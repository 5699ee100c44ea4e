import { Lazy } from "cdktf";
import { onlyRelease, web } from "./project";

// test/deploy/helmfile/tokens.test.ts has what Terraform makes of the tokens that pass.

const text = Lazy.stringValue({ produce: () => "later" });
const stateValues = {
  text,
  number: Lazy.numberValue({ produce: () => 1 }),
  any: Lazy.anyValue({ produce: () => ({}) }),
  map: { text },
};
const render = (template: string) =>
  onlyRelease(
    { "helmfile.yaml": web("values: [v.gotmpl]"), "v.gotmpl": `{{ with .Values }}\n${template}\n{{ end }}` },
    { stateValues },
  ).values;

test.each([
  ["{{ .text }}", text],
  ["{{ .text | quote }}", text],
  ['{{ printf "%s-%v" .text 1 | quote }}', `${text}-1`],
  ['{{ printf "%q" .text }}', text],
  ['{{ .text | default "d" | required "set" }}', text],
  ["{{ toYaml .map | nindent 2 | trim | nindent 2 }}", { text }],
  ['{{ "{ b: X }" | replace "X" .text }}', { b: text }],
  ["{{ toJson (list .text) }}", [text]],
  ["{{ (toYaml .map | fromYaml).text }}", text],
  ['{{ (merge (dict "b" 1) .map).text }}', text],
  ['{{ hasKey .map "text" }}', true],
])("%s leaves the token as it is", (template, expected) => {
  expect(render(`a: ${template}`)).toEqual({ a: expected });
});

test.each([
  ...[
    "if .text }}{{ end",
    "with .number }}{{ end",
    "range .any }}{{ end",
    ".any.key",
    'index .any "key"',
    'get "any.key" 1 .',
  ],
  ...[
    "and .text 1",
    "or .text 1",
    "not .number",
    'eq .text "a"',
    'ne "a" (print "x" .text)',
    "lt .number 1",
    "ternary 1 2 .any",
  ],
  ...[
    "empty .text",
    "coalesce .text 1",
    "len .text",
    "trunc 3 .text",
    "title .text",
    'contains "a" .text',
    'splitList "," .text',
  ],
  ...[
    "int .text",
    "add .number 1",
    "kindOf .any",
    'printf "%5s" .text',
    'printf "%x" .number',
    "b32enc (toJson .map)",
    "tpl .text .",
  ],
  ...[
    'has "a" (list .text)',
    "uniq (list .text)",
    "compact (list .text)",
    "sortAlpha (list .text)",
    "deepEqual .map .map",
    'join "," .any',
  ],
  ...[
    "fromYaml .text",
    "fromJson .text",
    "dict .text 1",
    "merge (deepCopy .map) .map",
    'mergeOverwrite (dict "any" .map) .',
    "html (list .text)",
  ],
])("{{ %s }} needs the token's value, so it is an error", (code) => {
  expect(() => render(`a: {{ ${code} }}`)).toThrow(/v.gotmpl:2: .* needs the value of a token/);
});

test.each([
  ['a: {{ toYaml .map | replace "a" "b" }}', /:2: "replace" cannot edit YAML or quoted text that holds a token/],
  ["a: {{ quote .text | upper }}", /:2: "upper" cannot edit YAML/],
  ["a: >{{ .text | nindent 2 }}", /:2: a ">" text cannot fold the lines of a token/],
])("%s would give a wrong value, so it is an error", (template, message) => {
  expect(() => render(template)).toThrow(message);
});
