import { Lazy } from "cdktf";
import { Options, onlyRelease, plan, web } from "./project";

const withValuesTemplate = (template: string) => ({
  "helmfile.yaml": `environments:
  default: { values: [{ db: { port: 5432, host: "", none: null } }] }
---
${web("namespace: shop\nlabels: { tier: front }\nvalues: [values.yaml.gotmpl]")}`,
  "values.yaml.gotmpl": template,
});
const render = (template: string, options?: Options) => onlyRelease(withValuesTemplate(template), options).values;
const token = Lazy.stringValue({ produce: () => "later" });

test.each([
  ['{{ env "SET" | quote }}', "1: 2"],
  ['x{{ env "UNSET" }}', "x"],
  ['{{ env "UNSET" | default 3 }}', 3],
  ['{{ default "d" (env "UNSET") }}', "d"],
  ["{{ .Values.db.port }}", 5432],
  ["{{ .Environment.Values.db.port | quote }}", "5432"],
  ['{{ $.StateValues.db.host | default "localhost" | quote }}', "localhost"],
  ['{{ .Values.db.none | default "d" }}', "d"],
  ["{{ .Environment.Name }}-{{ .Release.Namespace }}-{{ .Release.Name }}", "default-shop-web"],
  ["{{ .Release.Labels.tier }}", "front"],
  ['"{{ `{{ .Chart.Name }}` }}"', "{{ .Chart.Name }}"],
  ['x {{- /* }} */ -}}  y{{ "}}" }}', "xy}}"],
])("renders %s", (template, expected) => {
  expect(render(`a: ${template}`, { process: { SET: "1: 2" } })).toEqual({ a: expected });
});

test.each([
  ["{{ .Values.db.typo }}", /gotmpl:2: .Values.db.typo is not set in the environment "default"/],
  ['{{ env "A" | uper }}', /gotmpl:2: there is no function "uper"/],
  ['{{ (env "A" }}', /gotmpl:2: this template has a syntax error at its end/],
  ["{{ .Values.my-key }}", /gotmpl:2: a field's name cannot hold "-". Read it with "index"/],
  ["{{ indent (add 1 1) `a` }}", /gotmpl:2: "indent" takes an int, as "int" makes one, as argument 1, and got int64/],
  ['{{ b64dec "/w==" }}', /gotmpl:1: a template here writes bytes that are not UTF-8/],
  ['{{ env "A"', /gotmpl:2: this template has no closing "}}"/],
  ["{{ if true }}", /gotmpl:2: this template has no closing {{ end }}/],
])("refuses %s", (template, message) => {
  expect(() => render(`first: 1\na: ${template}`)).toThrow(message);
});

test("keeps the file's line numbers after templates that add and remove lines", () => {
  const template = 'a: {{ env "LINES" }}\n\n{{- /* one\ntwo */}}\nb: {{ nope }}';

  expect(() => render(template, { env: { LINES: "|\n  1\n  2" } })).toThrow(/gotmpl:5: /);
  expect(() => render("a: 1\n\n{{- /* x */}}\nb: .inf")).toThrow(/gotmpl:4: .inf is not a number/);
});

test("prints null as Go does, with a warning", () => {
  const { stages, warnings } = plan(withValuesTemplate("a: {{ .Values.db.none }}"));

  expect(stages[0][0].values).toEqual({ a: "<no value>" });
  expect(warnings).toEqual([expect.stringMatching(/gotmpl:1: this value is null/)]);
});

test.each(["\uFEFFa", "a\r\n"])("readFile keeps the bytes of %j, and says so", (text) => {
  const { stages, warnings } = plan({ ...withValuesTemplate('a: {{ readFile "a.txt" | quote }}'), "a.txt": text });

  expect(stages[0][0].values).toEqual({ a: text });
  expect(warnings).toEqual([expect.stringMatching(/gotmpl:1: "a.txt" has a byte order mark or CRLF/)]);
});

test.each([
  ["its own part's values", { "h.gotmpl": `values: [{ a: x }]\n${web("namespace: {{ .Values.a }}")}` }],
  [
    "an earlier base's values",
    {
      "h.yaml": "bases: [a.yaml, b.gotmpl]",
      "a.yaml": "values: [{ a: x }]",
      "b.gotmpl": web("namespace: {{ .Values.a }}"),
    },
  ],
  [
    "a default through .Environment",
    { "h.gotmpl": `values: [{ a: x }]\n---\n${web("namespace: {{ .Environment.Values.a }}")}` },
  ],
])("a template may read %s, which helmfile 1 refuses", (_, files) => {
  expect(onlyRelease(files).namespace).toBe("x");
});

test("warns that a variable of the process lands in the JSON, without showing it", () => {
  const files = withValuesTemplate('a: {{ requiredEnv "PASSWORD" }}');
  const { warnings } = plan(files, { process: { PASSWORD: "hunter2" } });

  expect(warnings).toEqual([expect.stringMatching(/gotmpl:1: PASSWORD is read at synth, so its value lands in/)]);
  expect(warnings[0]).not.toContain("hunter2");
  expect(plan(files, { env: { PASSWORD: token } }).warnings).toEqual([]);
});

test("carries tokens through templates and YAML", () => {
  const template = 'a: [{{ env "A" }}, {{ env "A" | quote }}]\nb: "x-{{ .Values.db.host | default "d" }}"';

  expect(render(template, { env: { A: token }, stateValues: { db: { host: token } } })).toEqual({
    a: [token, token],
    b: `x-${token}`,
  });
});

test("refuses a token where synth must know the value", () => {
  expect(() => plan(web("namespace: '{{ env \"NS\" }}'"), { env: { NS: token } })).toThrow(
    /:4: "namespace" holds a token/,
  );
});

test("refuses a field that refers to itself", () => {
  expect(() => plan(web('namespace: "{{ .Release.Namespace }}"'))).toThrow(/:4: this template refers to itself/);
});

describe("a helmfile.yaml without .gotmpl", () => {
  const inline = (value: string) => `values: [{ x: 1 }]\n${web(`values:\n  - a: ${value}`)}`;

  test.each([
    ["{{ .Values.x }}", 1],
    ['"{{ .Environment.Name }}"', "default"],
    ['"{{`{{ $labels.pod }}`}}"', "{{ $labels.pod }}"],
  ])("is rendered when %s shows that it is for helmfile 0", (value, expected) => {
    expect(onlyRelease(inline(value)).values).toEqual({ a: expected });
    expect(plan(inline(value)).warnings).toEqual([expect.stringMatching(/helmfile.yaml: .* by guess/)]);
    expect(plan(inline(value), { renderYaml: true }).warnings).toEqual([]);
  });

  test("otherwise leaves inline templates to the chart, and renders the release's fields", () => {
    const file = web('namespace: "{{ .Environment.Name }}"\nvalues: [{ a: "{{ $labels.pod }}" }]');

    expect(onlyRelease(file)).toMatchObject({ namespace: "default", values: { a: "{{ $labels.pod }}" } });
  });

  test("warns when it could be either, until renderYaml decides", () => {
    const file = inline('"{{ .Values.x }}"');

    expect(plan(file).warnings).toEqual([expect.stringMatching(/:6: this template goes to the chart.*"renderYaml"/)]);
    expect(plan(file, { renderYaml: false }).warnings).toEqual([]);
    expect(onlyRelease(file, { renderYaml: true }).values).toEqual({ a: "1" });
  });
});

test("an environment's secrets are an error only for a value that code does not supply", () => {
  const file = (keys: string) => `environments: { default: { secrets: [s.yaml], values: [{ ns: a }] } }\n${web(keys)}`;
  const reads = 'namespace: "{{ .Values.ns }}"';

  expect(onlyRelease(file("")).name).toBe("web");
  expect(() => plan(file(reads))).toThrow(/:1: the environment's "secrets" need helm-secrets/);
  expect(onlyRelease(file(reads), { stateValues: { ns: "b" } }).namespace).toBe("b");
});
