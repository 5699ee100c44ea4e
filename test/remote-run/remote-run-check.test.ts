import { join } from "node:path";
import { DataAwsEksClusterAuth } from "@cdktf/provider-aws/lib/data-aws-eks-cluster-auth";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { Release } from "@cdktf/provider-helm/lib/release";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { Resource } from "@cdktf/provider-null/lib/resource";
import {
  Aspects,
  CloudBackend,
  DataTerraformRemoteStateLocal,
  Fn,
  NamedCloudWorkspace,
  RemoteBackend,
  TerraformHclModule,
  TerraformLocal,
  TerraformOutput,
  TerraformStack,
  Testing,
} from "cdktf";
import { Construct } from "constructs";
import { EcrRepository, RemoteRunCheck, RemoteRunCheckProps } from "../../lib";
import { synthesize, warningsOf } from "../assertions";

let stack: TerraformStack;
beforeEach(() => {
  stack = new TerraformStack(Testing.app(), "prod");
  new NullProvider(stack, "Null");
});

/** The errors of a synth, one for each finding. */
function check(props?: RemoteRunCheckProps, scope: Construct = stack): string[] {
  Aspects.of(scope).add(new RemoteRunCheck(props));
  Testing.synth(stack);
  return scope.node.validate();
}

const places = (errors: string[]) => errors.map((error) => error.split(" ")[0]);
const runsKubectl = { provisioners: [{ type: "local-exec" as const, command: "kubectl apply" }] };
const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "aws-iam-authenticator" };

test("fails the synth, naming the place and the replacement", () => {
  new Resource(stack, "Patch", runsKubectl);
  Aspects.of(stack).add(new RemoteRunCheck());

  expect(() => Testing.synth(stack, true)).toThrow(
    /prod\/Patch:provisioner.local-exec runs a command on the worker.*Use Manifests, HelmChart/,
  );
});

test("reports exec auth, kubeconfig paths and profiles in providers", () => {
  new KubernetesProvider(stack, "Exec", { exec: [exec] });
  new KubernetesProvider(stack, "File", { alias: "file", configPaths: ["kubeconfig"] });
  new HelmProvider(stack, "Helm", { kubernetes: { exec, configPath: "~/.kube/config" } });
  new AwsProvider(stack, "Aws", { profile: "admin" });

  const errors = check();

  expect(places(errors).sort()).toEqual([
    "prod/Aws:profile",
    "prod/Exec:exec",
    "prod/File:config_paths",
    "prod/Helm:kubernetes.config_path",
    "prod/Helm:kubernetes.exec",
  ]);
  expect(errors[0]).toMatch(/running "aws-iam-authenticator".*EksConnection/);
});

test("sees overrides of a resource and of the stack", () => {
  new Resource(stack, "Quiet").addOverride("provisioner", [{ "remote-exec": { inline: ["true"] } }]);
  stack.addOverride("provider.kubectl", { config_path: "kubeconfig" });
  stack.addOverride("resource.helmfile_release_set.apps", { content: "releases: []" });
  stack.addOverride("data.external.token", { program: ["sh"] });

  const errors = check();

  expect(places(errors)).toEqual([
    "prod/provider.kubectl:config_path",
    "prod/Quiet:provisioner.remote-exec",
    "prod/helmfile_release_set.apps",
    "prod/data.external.token",
  ]);
  expect(errors[2]).toContain("Use HelmfileReleaseSet");
});

test("sees what a later aspect adds", () => {
  const resource = new Resource(stack, "Late");
  Aspects.of(resource).add({ visit: () => (resource.provisioners = runsKubectl.provisioners) });

  expect(places(check())).toEqual(["prod/Late:provisioner.local-exec"]);
});

test("reports paths that are not uploaded", () => {
  new HelmProvider(stack, "Helm");
  new Release(stack, "Chart", { name: "a", chart: "/home/me/chart", postrender: { binaryPath: "kustomize" } });
  new Release(stack, "Windows", { name: "b", chart: "C:\\charts\\b" });
  new TerraformLocal(stack, "Key", Fn.file("~/.ssh/id_rsa.pub"));
  new TerraformOutput(stack, "Parent", { value: '${templatefile("${path.module}/../../x.tpl", {})}' });
  new TerraformHclModule(stack, "Module", { source: "../../modules/vpc", skipAssetCreationFromLocalModules: true });
  new DataTerraformRemoteStateLocal(stack, "State", { path: "/states/cluster.tfstate" });
  new Resource(stack, "Anywhere", { triggers: { script: join(process.cwd(), "package.json") } });

  expect(places(check()).sort()).toEqual([
    "prod/Anywhere:triggers.script",
    "prod/Chart:chart",
    "prod/Chart:postrender",
    "prod/Key",
    "prod/Module:source",
    "prod/Parent:value",
    "prod/State:config.path",
    "prod/Windows:chart",
  ]);
});

test("passes text that only looks like a finding", () => {
  new HelmProvider(stack, "Helm");
  new Release(stack, "Asset", { name: "a", chart: "assets/chart/ABC" });
  new Resource(stack, "Text", {
    triggers: {
      mount: "/etc/ssl",
      exec: "yes",
      provisioner: "ebs.csi.aws.com",
      docs: 'call file("/etc/hosts")',
      escaped: '$${file("/etc/hosts")}',
      uploaded: '${file("${path.module}/assets/a.txt")}',
    },
  });

  expect(check()).toEqual([]);
});

test("warns about a token from a data source, also behind a local", () => {
  new AwsProvider(stack, "Aws");
  const { token } = new DataAwsEksClusterAuth(stack, "Auth", { name: "prod" });
  new KubernetesProvider(stack, "Direct", { token });
  new HelmProvider(stack, "Indirect", { kubernetes: { token: new TerraformLocal(stack, "Token", token).asString } });

  expect(check()).toEqual([]);
  const warnings = stack.node.metadata.filter(({ type }) => type === "@cdktf/warn").map(({ data }) => data);
  expect(places(warnings)).toEqual(["prod/Direct:token", "prod/Indirect:kubernetes.token"]);
  expect(warnings[0]).toContain("data.aws_eks_cluster_auth.Auth");
});

test("allows a finding by its construct, by a parent or by its attribute, and no other", () => {
  new Resource(new Construct(stack, "Legacy"), "Patch", runsKubectl);
  new Resource(stack, "LegacyToo", runsKubectl);
  new KubernetesProvider(stack, "Agent", { exec: [exec], configPath: "kubeconfig" });

  expect(places(check({ allow: ["prod/Legacy", "prod/Agent:exec"] }))).toEqual([
    "prod/Agent:config_path",
    "prod/LegacyToo:provisioner.local-exec",
  ]);
});

test("added to a construct, checks only what is under it", () => {
  const group = new Construct(stack, "Group");
  new Resource(group, "Inside", runsKubectl);
  new Resource(stack, "Outside", runsKubectl);

  expect(places(check({}, group))).toEqual(["prod/Group/Inside:provisioner.local-exec"]);
});

test.each([
  ["RemoteBackend", true, undefined, 1],
  ["RemoteBackend", true, ["prod/backend"], 0],
  ["RemoteBackend", false, undefined, 0],
  ["CloudBackend", true, undefined, 0],
])("with a %s, adoptExisting: %s and allow: %j, cdktf diff gets %d warning", (backend, adoptExisting, allow, count) => {
  const props = { organization: "acme", workspaces: new NamedCloudWorkspace("prod") };
  new (backend === "CloudBackend" ? CloudBackend : RemoteBackend)(stack, props);
  new AwsProvider(stack, "Aws");
  new EcrRepository(stack, "Images", { name: "app", adoptExisting });
  Aspects.of(stack).add(new RemoteRunCheck({ allow }));
  synthesize(stack);
  expect(warningsOf(stack).filter((warning) => warning.endsWith("Use CloudBackend."))).toHaveLength(count);
});
