// A stack with COUNT of one kind of thing: node sized.js KIND COUNT
import assert from "node:assert";
import * as fs from "node:fs";
import * as path from "node:path";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { ConfigMapV1Data } from "@cdktf/provider-kubernetes/lib/config-map-v1-data";
import { App, TerraformStack } from "cdktf";
import { EcrRepository, EksAuthMap, EksConnection, HelmfileReleaseSet, Manifests } from "cdktf-eks-kit";

const [kind, count] = process.argv.slice(2);
const names = Array.from({ length: Number(count) }, (_, index) => `item-${index}`);
const roles = names.map((name) => ({
  arn: `arn:aws:iam::123456789012:role/${name}`,
  username: name,
  groups: ["viewers"],
}));

const app = new App();
const stack = new TerraformStack(app, "bench");
new AwsProvider(stack, "Aws");
const cluster = new EksConnection(stack, "Cluster", { clusterName: "sandbox" });

const kinds: Record<string, () => unknown> = {
  mappings: () => new EksAuthMap(stack, "Auth", { cluster, roles }),
  "bare-mappings": () =>
    new ConfigMapV1Data(stack, "Auth", {
      provider: cluster.kubernetesProvider,
      metadata: { name: "bare-aws-auth", namespace: "kube-system" },
      data: { mapRoles: JSON.stringify(roles.map(({ arn, ...rest }) => ({ rolearn: arn, ...rest }))) },
    }),
  crds: () => new Manifests(stack, "Crds", { cluster, name: "crds", files: [`crds-${count}.json`] }),
  repositories: () => names.map((name) => new EcrRepository(stack, name, { name })),
  releases: () => {
    const file = path.resolve("helmfile.yaml");
    const releases = names.map(
      (name) =>
        `  - { name: ${name}, namespace: apps, chart: repo/app, version: 1.0.0, values: [{ name: ${name} }] }\n`,
    );
    fs.writeFileSync(
      file,
      `repositories:\n  - { name: repo, url: "https://charts.example.org" }\nreleases:\n${releases.join("")}`,
    );
    new HelmfileReleaseSet(stack, "Apps", { cluster, file });
  },
  "templated releases": () => {
    fs.writeFileSync(
      "tenants.yaml",
      `tenants:\n${names.map((name) => `  ${name}: { hosts: [${name}.example.org] }\n`).join("")}`,
    );
    fs.writeFileSync(
      "values.yaml.gotmpl",
      "hosts: {{ (index .Values.tenants .Release.Name).hosts | toYaml | nindent 2 }}",
    );
    fs.writeFileSync(
      "helmfile.yaml.gotmpl",
      `values: [tenants.yaml]
---
releases:
{{- range $name, $_ := .Values.tenants }}
  - { name: {{ $name }}, chart: "oci://registry.example.org/app:1.0.0", values: [values.yaml.gotmpl] }
{{- end }}`,
    );
    new HelmfileReleaseSet(stack, "Apps", { cluster, file: "helmfile.yaml.gotmpl" });
  },
  // The file runaway.gotmpl must be refused.
  runaway: () => {
    fs.writeFileSync("helmfile.yaml", 'releases: [{ name: a, chart: "oci://a/b:1.0.0", values: [runaway.gotmpl] }]');
    assert.throws(() => new HelmfileReleaseSet(stack, "Apps", { cluster, file: "helmfile.yaml" }), /more than \d+/);
  },
};
kinds[kind]();
app.synth();
