import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformVariable } from "cdktf";
import { EksConnection, HelmfileReleaseSet } from "../../../lib";
import { write } from "../../helmfile/project";
import { useSandbox } from "../../sandbox";
import { installedByHelmfile } from "./real-helmfile";

const sandbox = useSandbox();

const VALUES = {
  word: "Hunter/2-x",
  odd: ' se"c\\ret <&> ${x} {{ y }} é ',
  lines: "BEGIN\n  middle\nEND\n",
  encoded: "aHVudGVy",
  port: 8080,
  labels: { team: "a", list: [1, "b"] },
};

const TEMPLATE = `{{- with .Values }}
plain: {{ .word }}
port: {{ .port }}
quoted: [{{ .odd | quote }}, {{ .lines | quote }}, {{ .port | quote }}, "{{ .port }}", {{ .port | toString | quote }}]
formatted: {{ printf "%s@host:%d/%v" .odd .port .word | quote }}
defaulted: {{ .word | default "d" }}
yaml: {{- toYaml (dict "odd" .odd "url" (print "https://" .word) "port" .port "labels" .labels) | nindent 2 }}
json: {{ toJson (list .odd .lines .port .labels) }}
jsonAsText: {{ toJson (dict "odd" .odd "port" .port "labels" .labels) | quote }}
pem: |
  {{- .lines | nindent 2 }}
config: |
  password: {{ .odd | quote }}
  nested: |
    {{- .lines | trim | nindent 4 }}
  end
encoded: [{{ .odd | b64enc }}, {{ printf "user:%s" .word | b64enc }}, {{ toJson (list .odd) | b64enc }}, {{ b64dec .encoded }}]
digests: [{{ sha1sum .odd | quote }}, {{ sha256sum .lines | quote }}, {{ sha512sum .word | quote }}]
edited:
  {{- range list (upper .odd) (lower .word) (trim .odd) (urlquery .odd) (replace "/2-" "$1" .word) (replace "/" "" .word) (trimPrefix "Hun" .word) (trimSuffix "-x" .word) (trimAll "Hx" .word) (join "," (list .word .port)) }}
  - {{ quote . }}
  {{- end }}
{{- end }}`;

test("tokens reach the cluster as helmfile would have written their values, and not the JSON", async () => {
  const helmfile = `repositories: [{ name: sandbox, url: "${sandbox.helmRepository.url}" }]
releases: [{ name: web, chart: sandbox/echo, version: 1.0.0, values: [v.yaml.gotmpl] }]`;
  const workspace = sandbox.workspace({
    env: Object.fromEntries(
      Object.entries(VALUES).map(([name, value]) => [
        `TF_VAR_${name}`,
        typeof value === "string" ? value : JSON.stringify(value),
      ]),
    ),
  });

  await workspace.deploy((stack) => {
    new AwsProvider(stack, "Aws");
    const cluster = new EksConnection(stack, "Cluster", { clusterName: "sandbox" });
    const variable = (name: string, type: string) => new TerraformVariable(stack, name, { type, sensitive: true });
    const stateValues = {
      ...Object.fromEntries(
        ["word", "odd", "lines", "encoded"].map((name) => [name, variable(name, "string").stringValue]),
      ),
      port: variable("port", "number").numberValue,
      labels: variable("labels", "any").value,
    };
    new HelmfileReleaseSet(stack, "Apps", {
      cluster,
      file: write({ "helmfile.yaml": helmfile, "v.yaml.gotmpl": TEMPLATE }),
      stateValues,
    });
  });

  const withLiterals = {
    "helmfile.yaml": `values: [${JSON.stringify(VALUES)}]\n${helmfile}`,
    "v.yaml.gotmpl": TEMPLATE,
  };
  const [real] = await installedByHelmfile({ file: write(withLiterals) });
  expect(JSON.parse((await sandbox.cluster.kube.get("v1/ConfigMap", "default/web")).data.values)).toEqual(real.values);
  expect(readFileSync(join(workspace.folder, "cdk.tf.json"), "utf8")).not.toContain("Hunter");
  expect((await workspace.plan()).changes).toEqual([]);
});
