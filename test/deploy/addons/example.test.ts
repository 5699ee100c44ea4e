import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, Json, KubernetesClient, secretData, useSandbox, Workspace } from "../../sandbox";
import { AddonControllers } from "../../sandbox/stand-ins/addon-controllers";
import { REPOSITORY_ROOT as ROOT } from "../../sandbox/support/paths";
import { stepsInOrder } from "../../steps";
import { expectSettled } from "../auth/support";
import { DEFAULT_TAGS, deployerPolicyOf, expectPolicyCovers } from "../deployer-policy";

const BALANCER = "aws-load-balancer-controller";

const sandbox = useSandbox();
const step = stepsInOrder();
let workspace: Workspace;
let controllers: AddonControllers;
let kube: KubernetesClient;

/** An app that needs four of the add-ons, and names none of them. */
const APP = [
  {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "app", annotations: { "external-dns.alpha.kubernetes.io/hostname": "app.example.org" } },
    spec: { type: "LoadBalancer", ports: [{ port: 80 }] },
  },
  {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name: "data" },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  },
];

/** An earlier stack, which works out the deployer's policy before the example is deployed. */
const BOOTSTRAP = `
import { TerraformOutput } from "cdktf";
const bootstrap = new TerraformStack(app, "bootstrap");
new AwsProvider(bootstrap, "Aws");
const { json } = new eks.DeployerPolicy(bootstrap, "Policy", { stack, allowRolesWithoutBoundary: true });
new TerraformOutput(bootstrap, "deployer_policy", { value: json });
`;

/** Synthesizes the example, with the app declared before the add-ons. */
async function synthExample(edit = (text: string) => text, stack = "addons"): Promise<void> {
  const props = JSON.stringify({ name: "app", namespace: "web", keepOnDestroy: false, manifests: APP });
  const example = fs.readFileSync(path.join(ROOT, "examples/addons/main.ts"), "utf8");
  // Inside the repository, where its imports resolve.
  fs.mkdirSync(path.join(ROOT, "artifacts"), { recursive: true });
  const folder = fs.mkdtempSync(path.join(ROOT, "artifacts/addons-"));
  try {
    const app = `new eks.Manifests(stack, "App", { cluster, ...${props} });\n`;
    fs.writeFileSync(path.join(folder, "main.ts"), edit(example).replace("const authMap", `${app}$&`));
    const EXAMPLE = path.relative(path.join(ROOT, "examples"), folder);
    await workspace.synthApp("test/deploy/example-with-policy.ts", { CLUSTER_NAME: "sandbox", EXAMPLE }, stack);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

step(
  "the six add-ons and an app that uses them deploy in one apply, with only what DeployerPolicy allows",
  async () => {
    const { aws, cluster } = sandbox;
    ({ kube } = cluster);
    cluster.authenticationMode = "API";
    controllers = new AddonControllers(cluster, aws);
    cluster.runController(() => controllers.reconcile().then(() => sleep(800)));

    workspace = sandbox.workspace({ env: DEFAULT_TAGS });
    await synthExample((text) => text.replace("app.synth()", `${BOOTSTRAP}$&`), "bootstrap");
    await workspace.apply();
    aws.policies.set(workspace.principalArn, deployerPolicyOf(workspace).Statement);
    await synthExample();
    await workspace.remoteRun();

    const policy = deployerPolicyOf(workspace);
    expectPolicyCovers(policy, aws.calls);
    await eventually(() =>
      expect([...controllers.resources].sort()).toEqual([
        "balancer web/app",
        "instance general",
        "record app.example.org",
        "volume web/data",
      ]),
    );
    expect(secretData(await eventually(() => kube.get("v1/Secret", "web/database")))).toEqual({ from: "web/database" });
    expect((await kube.get("v1/PersistentVolumeClaim", "web/data")).spec.storageClassName).toBe("gp3");
    expect((await kube.get("storage.k8s.io/v1/StorageClass", "gp3")).parameters).toEqual({
      type: "gp3",
      encrypted: "true",
    });
    await expectSettled(workspace);
  },
);

step("a team's own SecretStore cannot borrow the role of a store, but may bring its own credentials", async () => {
  const { provider } = (await kube.get("external-secrets.io/v1/ClusterSecretStore", "web")).spec;
  const { role, ...aws } = provider.aws;
  const create = (name: string, more: Json) =>
    kube.create({
      apiVersion: "external-secrets.io/v1",
      kind: "SecretStore",
      metadata: { name, namespace: "default" },
      spec: { provider: { aws: { ...aws, ...more } } },
    });

  for (const borrowing of [{ role }, { additionalRoles: [role] }, { role, auth: {} }])
    await expect(create("borrowed", borrowing)).rejects.toThrow(
      "may not assume a role with the controller's credentials",
    );
  await create("own", { role, auth: { jwt: { serviceAccountRef: { name: "team" } } } });
});

step("an upgrade brings a CRD its new field, keeps the webhook's certificate, and repairs a node pool", async () => {
  const next = sandbox.temporary.make("chart");
  fs.cpSync(path.join(ROOT, "test/sandbox/charts", BALANCER), next, { recursive: true });
  fs.appendFileSync(path.join(next, "crds/bindings.yaml"), `${" ".repeat(16)}newField: { type: string }\n`);
  sandbox.helmRepository.publish(next, "3.6.0");
  const certificate = async () => (await kube.get("v1/Secret", `kube-system/${BALANCER}`)).data;
  const before = await certificate();
  await kube.patch("karpenter.sh/v1/NodePool", "general", { spec: { limits: { cpu: "9999" } } });

  await synthExample((text) => text.replace('"Balancers", { cluster', '$&, chart: { version: "3.6.0" }'));
  delete workspace.env.TF_AWS_DEFAULT_TAGS_first;
  workspace.env.TF_AWS_DEFAULT_TAGS_second = "tag";
  await workspace.apply();

  const binding = { apiVersion: "elbv2.k8s.aws/v1beta1", kind: "TargetGroupBinding", spec: { newField: "kept" } };
  expect((await kube.create({ ...binding, metadata: { name: "new", namespace: "default" } })).spec).toEqual(
    binding.spec,
  );
  expect(await certificate()).toEqual(before);
  expect((await kube.get("karpenter.sh/v1/NodePool", "general")).spec.limits).toEqual({ cpu: "100" });
});

step("removing Karpenter from the code terminates its nodes before their access and its role go", async () => {
  await synthExample((text) => text.replace(/const karpenter =.*?\n\n/s, ""));
  await workspace.apply();

  expect([...controllers.resources].sort()).toEqual(["balancer web/app", "record app.example.org", "volume web/data"]);
  expect(sandbox.cluster.identities.accessEntries.size).toBe(0);
});

step("destroy leaves no balancer, volume, record or role, and keeps the CRDs", async () => {
  await workspace.destroy();

  expect([...controllers.resources]).toEqual([]);
  expect((await sandbox.aws.iam("ListRoles")).Roles).toEqual([]);
  expect((await sandbox.aws.iam("ListInstanceProfiles")).InstanceProfiles).toEqual([]);
  expect(await kube.list("apiextensions.k8s.io/v1/CustomResourceDefinition")).toHaveLength(6);
  expect(await kube.list("external-secrets.io/v1/SecretStore")).toHaveLength(1);
});
