import { EksConnection, GmsaCredentialSpec, GmsaWebhook } from "../../../lib";
import { credspecFor } from "../../../lib/gmsa/credential-spec/credspec";
import { DOMAIN } from "../../gmsa/fixtures";
import { StackDefinition, useSandbox, Workspace } from "../../sandbox";
import { stepsInOrder } from "../../steps";
import { createServiceAccount, credspecGivenTo } from "./pods";
import { installAsScriptDoes, LEFTOVERS } from "./script-install";

const sandbox = useSandbox();
const SPEC = "windows.k8s.io/v1/GMSACredentialSpec";
const CONFIGURATIONS = ["Mutating", "Validating"].map(
  (kind) => `admissionregistration.k8s.io/v1/${kind}WebhookConfiguration`,
);

let workspace: Workspace;
let specUids: string[];
const step = stepsInOrder();

const gmsa =
  (adoptExisting: boolean): StackDefinition =>
  (stack) => {
    const cluster = EksConnection.fromProviders(stack, "Cluster", sandbox.cluster.providers(stack));
    const webhook = new GmsaWebhook(stack, "Gmsa", { cluster, adoptExisting });
    const spec = new GmsaCredentialSpec(stack, "Moved", {
      webhook,
      name: "moved",
      accountName: "Moved$",
      domain: DOMAIN,
      adoptExisting,
    });
    spec.grantUse("App", { namespace: "default", serviceAccount: "app" });
  };

const liveSpecUids = async () => (await sandbox.cluster.kube.list(SPEC)).map(({ metadata }) => metadata.uid);

async function leftovers(): Promise<string[]> {
  const found = await Promise.all(LEFTOVERS.map(([type, key]) => sandbox.cluster.kube.find(type, key)));
  return found.flatMap((object) => object?.kind ?? []);
}

beforeAll(async () => {
  const { kube } = sandbox.cluster;
  await installAsScriptDoes(kube);
  for (const name of ["by-hand", "moved"]) {
    await kube.create({
      apiVersion: "windows.k8s.io/v1",
      kind: "GMSACredentialSpec",
      metadata: { name },
      credspec: credspecFor("Old", DOMAIN),
    });
  }
  await createServiceAccount(kube, "default/app");
  await createServiceAccount(kube, "default/legacy");
  await kube.create({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "RoleBinding",
    metadata: { namespace: "default", name: "legacy" },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "ServiceAccount", namespace: "default", name: "legacy" }],
  });
  specUids = await liveSpecUids();
  workspace = sandbox.workspace();
});

step("without adoptExisting, the apply fails and the script's webhook keeps working", async () => {
  const { kube } = sandbox.cluster;
  await expect(workspace.deploy(gmsa(false))).rejects.toThrow(
    /gmsacredentialspecs.windows.k8s.io.* exists and cannot be imported/,
  );

  expect(await leftovers()).toHaveLength(LEFTOVERS.length);
  expect(await kube.list("apps/v1/Deployment", "gmsa-webhook")).toHaveLength(1);
  expect(await credspecGivenTo(kube, "default/legacy", "by-hand")).toEqual(credspecFor("Old", DOMAIN));
});

step("adoptExisting moves the API server to our pods, removes the script's, and keeps every spec", async () => {
  const { kube } = sandbox.cluster;
  await workspace.deploy(gmsa(true));

  expect(await leftovers()).toEqual([]);
  expect(await liveSpecUids()).toEqual(specUids);
  for (const type of CONFIGURATIONS) {
    const { webhooks } = await kube.get(type, "gmsa-webhook");
    expect(webhooks).toMatchObject([{ clientConfig: { service: { name: "gmsa-admission" } }, matchConditions: [{}] }]);
    expect(webhooks[0].namespaceSelector).toEqual({});
  }
  expect(await credspecGivenTo(kube, "default/legacy", "by-hand")).toEqual(credspecFor("Old", DOMAIN));
  expect(await credspecGivenTo(kube, "default/app", "moved")).toEqual(credspecFor("Moved", DOMAIN));
  expect((await workspace.plan()).changes).toEqual([]);
});

step("adoptExisting can be removed afterwards", async () => {
  const plan = await workspace.synth(gmsa(false)).plan();
  expect(plan.changes.filter((change) => !/^(update|read) /.test(change))).toEqual([]);
  await workspace.apply(plan);
  expect(await credspecGivenTo(sandbox.cluster.kube, "default/app", "moved")).toEqual(credspecFor("Moved", DOMAIN));
});

step("destroy keeps the specs that others made", async () => {
  await workspace.destroy();
  expect(await sandbox.cluster.kube.list(SPEC)).toMatchObject([{ metadata: { name: "by-hand" } }]);
});
