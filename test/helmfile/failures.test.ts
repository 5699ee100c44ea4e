import { CHART, names, onlyRelease, plan, web } from "./project";

const template = (text: string) => ({ "helmfile.yaml.gotmpl": text });
const OTHER = `  - { name: other, ${CHART} }`;
const other = { selectors: ["name=other"] };

describe("a template that fails", () => {
  test.each([
    ["a value", web("values:\n  - a: {{ now }}")],
    ["a map", web("values:\n  - a:\n      {{- now | nindent 8 }}")],
    ["some keys of a map", web("values:\n  - a: 1\n    {{- now | nindent 8 }}\n    b: 2")],
    ["the first keys of a map", web("values:\n  - a: {{ now | nindent 10 }}\n      b: 2")],
    ["some items of a list", web("values:\n  - a: 1\n  {{- now | nindent 6 }}")],
    ["a text", `${web("values:\n  - a: |")}{{ now | indent 10 }}\n`],
    ["a block", web("values:\n  - a: 1\n{{- if now }}\n  - b: 2\n{{- end }}")],
    ["a block of keys", web("wait: true\n{{ if now }}\nwait: false\n{{ else }}\nset: []\n{{ end }}")],
    [
      "a block of rendered text",
      web("values:\n  - a:\n  {{- with now }}\n  {{- toYaml . | nindent 10 }}\n  {{- end }}"),
    ],
    ["a variable", `{{ $a := now }}{{ $b := upper $a }}\n${web("values: [{ a: {{ $b }} }]")}`],
    ["a variable that a block might set", `{{ $a := 1 }}\n${web("values:\n  - a: {{ if now }}{{ $a = 2 }}{{ end }}")}`],
    [
      "one turn of a loop",
      `releases:\n{{- range list "web" }}\n  - { name: {{ . }}, ${CHART}, values: [{ a: {{ now }} }] }\n{{- end }}\n`,
    ],
    ["a helper", `{{ define "a" }}{{ now }}{{ end }}\n${web('values: [{ a: {{ include "a" . }} }]')}`],
  ])("in %s is an error only when its release is selected", (_, file) => {
    expect(() => plan(template(file + OTHER))).toThrow(/gotmpl:\d: "now" gives a new value at each synth/);
    expect(names(template(file + OTHER), other)).toEqual(["other"]);
  });

  test.each([
    ["whole releases", `${web()}{{ range now }}\n  - name: {{ . }}\n{{ end }}\n`],
    ["releases from a function", `${web()}{{ now | nindent 2 }}\n`],
    ["labels", web("{{ if now }}\nlabels: { tier: back }\n{{ end }}")],
    ["the end of one release and the next", `${web("{{ if now }}\nwait: true")}  - name: b\n{{ end }}\n`],
    ["a change to a map", `{{ $m := dict }}{{ $_ := set $m "a" now }}\n${web()}`],
    [
      "a way out of a loop",
      `releases:\n{{- range 2 }}\n  - { name: a{{ . }}, ${CHART}, description: {{ if now }}{{ break }}{{ end }} }\n{{- end }}\n`,
    ],
  ])("and may hold %s is an error whatever is selected", (_, file) => {
    expect(() => plan(template(file + OTHER), { selectors: ["name=other,tier!=back", "tier=x"] })).toThrow(
      /"now" gives a new value/,
    );
  });

  test("spoils the variables that its block might have set", () => {
    const file = `{{ $a := 1 }}\n${web("values:\n  - a: {{ if now }}{{ $a = 2 }}{{ end }}")}  - { name: other, ${CHART}, values: [{ a: {{ $a }} }] }`;

    expect(() => plan(template(file), other)).toThrow(/:6: "now"/);
  });

  test.each([
    ["a variable that nothing reads", '{{ $_ := required "stop" "" }}'],
    ["a comment that trimming joins it to", '# note\n{{- if true }}{{ fail "stop" }}{{ end }}'],
    ["a line of its own", '{{ if true }}\n{{ fail "stop" }}\n{{ end }}'],
  ])("is not lost in %s", (_, guard) => {
    expect(() => plan(template(`${guard}\n${web()}`))).toThrow(/gotmpl:\d: the template stops here, and says: stop/);
  });

  test("is no error in a comment, or where helmfile would work out a value that nothing reads", () => {
    expect(names(template(`# {{ .Values.absent }}\n{{ $a := exec "date" (list) }}\n${web()}`))).toEqual(["web"]);
  });

  test("can be replaced from code", () => {
    const file = template(web("values: [{ password: {{ randAlpha 9 | quote }} }]"));

    expect(onlyRelease(file, { releaseValues: { web: { password: "p" } } }).values).toEqual({ password: "p" });
  });
});

describe("an error's place", () => {
  const rendering = (text: string) => () =>
    plan({
      "helmfile.yaml": web("values: [v.gotmpl]"),
      "v.gotmpl": text,
      "_h.tpl": '\n{{ define "h" }}\n{{ .a.b }}{{ end }}',
    });

  test.each([
    [
      "a loop",
      "{{ range until 3 }}\nk{{ . }}: 1\nd{{ . }}: {{ div 1 (sub . 2) }}\n{{ end }}",
      /v.gotmpl:3: "div" cannot divide by zero/,
    ],
    [
      "the YAML that a loop writes",
      "{{ range until 3 }}\nk{{ . }}: 1\n{{ end }}\n\nb: .inf",
      /v.gotmpl:5: .inf is not a number/,
    ],
    ["a helper", 'a: 1\nb: {{ include "h" (dict) }}', /_h.tpl:3: .a.b is not set.* It was called from .*v.gotmpl:2\.$/],
    ["tpl", 'a: 1\nb: {{ tpl "\\n\\n{{ nope }}" . }}', /v.gotmpl:2: there is no function "nope"/],
  ])("is kept through %s", (_, text, message) => {
    expect(rendering(text)).toThrow(message);
  });
});

test.each([
  [
    "now ;; randAlphaNum 8 ;; uuidv4 ;; htpasswd 1 2 ;; genCA 1 2 ;; date `2006` 1.5",
    /gives a new value at each synth.*random_password/,
  ],
  [
    'exec "aws" (list) ;; fetchSecretValue "ref+vault://a" ;; getHostByName "a"',
    /needs another program or the network.*"stateValues"/,
  ],
  ['b64dec "?" ;; b32dec "?"', /got text that is not base/],
])("refuses %s, with the line and the way out", (calls, message) => {
  for (const call of calls.split(" ;; ")) {
    expect(() => plan(template(web(`values: [{ a: {{ ${call} }} }]`)))).toThrow(
      new RegExp(`gotmpl:4: .*${message.source}`),
    );
  }
});

test.each([
  "len 1 .Values.s",
  "add1f .Values.s | upper",
  "eq .Values.s 1",
  ".Values.s.a",
  "semver .Values.s",
  "b64dec .Values.s",
  "urlParse (print `:` .Values.s)",
])("the error for %s does not show the value", (code) => {
  const run = () => plan(template(web(`values: [{ a: {{ ${code} }} }]`)), { stateValues: { s: "hunter2" } });

  expect(run).toThrow(/gotmpl:4: /);
  expect(run).not.toThrow(/hunter2/);
});
