import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { planReleases } from "../../../lib/helmfile/plan/plan";
import { HelmfileProblem } from "../../../lib/helmfile/problem";
import { CHART, write } from "../../helmfile/project";
import { inlineValuesByHelmfile } from "./real-helmfile";

/** What "." is in each template. */
const DATA = `
text: Hello, wörld
word: abc
blank: ""
none: null
yes: true
no: false
zero: 0
count: 3
long: 1234567890123456789
ratio: 2.5
million: 1.0e+6
small: 0.00001
words: [b, a, c, a]
mixed: [1, "1", 1.5, true, null, "", [2], { k: v }]
nothing: []
bare: {}
map: { b: 2, a: 1, inner: { x: 10, y: "" }, none: null }
people: [{ name: Ann, age: 40 }, { name: Bob, age: 7 }]
`;

const FILES = {
  "helmfile.yaml.gotmpl": `values: [data.yaml]
---
releases:
  - name: web
    ${CHART}
    values:
      - results:
          {{- range readFile "templates.json" | fromJson }}
          - {{ tpl . (deepCopy $.Values) | b64enc | quote }}
          {{- end }}
`,
  "data.yaml": DATA,
  "_helpers.tpl":
    '{{ define "greet" }}Hi {{ . }}!{{ end }}{{ define "twice" }}{{ template "greet" . }}{{ include "greet" . }}{{ end }}',
  "files/a.txt": "one\ntwo\n",
  "files/b.bin": Buffer.from([0xff, 0, 0x80]),
  "files/inner/c.txt": "",
};

const FAILS = "(fails)";

/** The templates for which the library and helmfile write other text, or only one of them fails. */
export async function differences(templates: readonly string[]): Promise<{ failing: string[]; different: string[] }> {
  const file = write(FILES);
  const use = (batch: readonly string[]) => writeFileSync(join(dirname(file), "templates.json"), JSON.stringify(batch));
  const decode = ({ results }: any): string[] =>
    results.map((encoded: string) => JSON.stringify(Buffer.from(encoded, "base64").toString("latin1")));

  function byLibrary(template: string): string {
    use([template]);
    try {
      return decode(planReleases({ file }, {}).stages[0][0].values)[0];
    } catch (error) {
      if (error instanceof HelmfileProblem) return `${FAILS} ${error.detail}`;
      throw error;
    }
  }

  // One failure ends helmfile's whole run, so a batch that fails is halved.
  async function byHelmfile(batch: readonly string[]): Promise<string[]> {
    use(batch);
    try {
      return batch.length === 0 ? [] : decode(await inlineValuesByHelmfile(file));
    } catch (error) {
      const { message } = error as Error;
      if (!message.includes("error calling tpl")) throw error;
      if (batch.length === 1) return [`${FAILS} ${message.split("error calling tpl").pop()!.trim()}`];
      return [
        ...(await byHelmfile(batch.slice(0, batch.length / 2))),
        ...(await byHelmfile(batch.slice(batch.length / 2))),
      ];
    }
  }

  const ours = new Map(templates.map((template) => [template, byLibrary(template)]));
  const failing = [...ours.keys()].filter((template) => ours.get(template)!.startsWith(FAILS));
  const working = [...ours.keys()].filter((template) => !failing.includes(template));
  const theirs = await byHelmfile(working);
  for (const template of failing) theirs.push(...(await byHelmfile([template])));

  const different = [...working, ...failing].flatMap((template, index) => {
    const [own, real] = [ours.get(template)!, theirs[index]];
    return own === real || (own.startsWith(FAILS) && real.startsWith(FAILS))
      ? []
      : `${template}\n  ours: ${own}\n  real: ${real}`;
  });
  return { failing, different };
}
