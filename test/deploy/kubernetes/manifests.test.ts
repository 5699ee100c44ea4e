import { TerraformStack } from "cdktf";
import { Manifests, ManifestsProps } from "../../../lib";
import { useSandbox } from "../../sandbox";
import { expectSettled } from "../auth/support";
import { configMap, connect, crd, custom, deployment, manifestsStack, Objects } from "./support";

const sandbox = useSandbox();
const CRD = crd("Widget");

test("installs a CRD and its objects in one apply, and destroys all but what it keeps", async () => {
  const { kube } = sandbox.cluster;
  const workspace = sandbox.workspace();
  await workspace.deploy((stack) => {
    const cluster = connect(sandbox, stack);
    const definition = new Manifests(stack, "Crd", { cluster, name: "crd", manifests: [CRD], keepOnDestroy: true });
    const widget = {
      apiVersion: "example.org/v1",
      kind: "Widget",
      metadata: { name: "one" },
      spec: { size: 10_000_000, on: false },
    };
    new Manifests(stack, "Widgets", { cluster, name: "widgets", manifests: [widget], dependsOn: [definition] });
  });
  expect((await kube.get("example.org/v1/Widget", "default/one")).spec).toEqual({ size: 10_000_000, on: false });
  await expectSettled(workspace);

  await workspace.destroy();
  expect(await kube.list("example.org/v1/Widget")).toEqual([]);
  expect(await kube.find("apiextensions.k8s.io/v1/CustomResourceDefinition", CRD.metadata.name)).toBeDefined();
});

test("takes over someone else's object only when asked to", async () => {
  const { kube } = sandbox.cluster;
  const settings = (text: string) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "settings", namespace: "default" },
    data: { text },
  });
  const stackWith = (props: Partial<ManifestsProps>) => (stack: TerraformStack) =>
    new Manifests(stack, "Settings", {
      cluster: connect(sandbox, stack),
      name: "settings",
      manifests: [settings("ours")],
      ...props,
    });
  const { metadata } = await kube.create(settings("theirs"));

  const workspace = sandbox.workspace();
  await expect(workspace.deploy(stackWith({}))).rejects.toThrow("cannot be imported into the current release");
  expect((await kube.get("v1/ConfigMap", "default/settings")).data.text).toBe("theirs");

  await workspace.deploy(stackWith({ adoptExisting: true }));
  expect(await kube.get("v1/ConfigMap", "default/settings")).toMatchObject({
    metadata: { uid: metadata.uid },
    data: { text: "ours" },
  });
  await expectSettled(workspace);
});

test("installs objects that have a leftover hook annotation, and each object of a loop as it was when added", async () => {
  const workspace = sandbox.workspace();
  await workspace.deploy((stack) => {
    const objects = new Manifests(stack, "Hooks", { cluster: connect(sandbox, stack), name: "hooks" });
    const annotations = { "helm.sh/hook": "", "helm.sh/hook-delete-policy": "hook-succeeded" };
    const reused = configMap("", { a: "b" }, { annotations });
    for (const hook of ["test", "pre-delete", "post-install"]) {
      annotations["helm.sh/hook"] = reused.metadata.name = hook;
      objects.addManifest(reused);
    }
  });
  const names = async () =>
    (await sandbox.cluster.kube.list("v1/ConfigMap", "default")).map(({ metadata }) => metadata.name);
  const before = await names();
  await workspace.destroy();
  const after = await names();
  expect(before.filter((name) => !after.includes(name))).toEqual(["post-install", "pre-delete", "test"]);
});

test("refuses to move an object that its old release would delete, and moves it after the steps that it names", async () => {
  const { kube } = sandbox.cluster;
  // The provider shows no metadata for this kind.
  const schemas = {
    manifests: [
      crd("Bare", {
        type: "object",
        properties: { spec: { type: "object", properties: { size: { type: "integer" } } } },
      }),
    ],
  };
  const [moving, shared] = [[configMap("moving"), custom("Bare", "moving", { size: 1 })], configMap("shared")];
  const ids = () =>
    Promise.all(
      ["v1/ConfigMap", "example.org/v1/Bare"].map(
        async (type) => (await kube.get(type, "default/moving")).metadata.uid,
      ),
    );
  const workspace = sandbox.workspace();
  const stackOf = (old: Objects | undefined, manifests: Objects["manifests"]) =>
    manifestsStack(sandbox, { schemas, ...(old && { old }), new: { adoptExisting: true, manifests } });

  await workspace.deploy(stackOf({ manifests: [shared, ...moving] }, [shared]));
  await expectSettled(workspace);
  const before = await ids();
  for (const old of [{ manifests: [shared] }, undefined]) {
    await expect(workspace.synth(stackOf(old, [shared, ...moving])).plan()).rejects.toThrow(
      /test\/new: ConfigMap moving is moving here from another Manifests.*keepOnDestroy.*Bare.example.org moving is moving/,
    );
  }

  await workspace.deploy(stackOf({ manifests: [shared, ...moving], keepOnDestroy: true }, [shared]));
  await workspace.deploy(stackOf(undefined, [shared, moving[0], custom("Bare", "moving", { size: 2 })]));
  expect(await ids()).toEqual(before);
  expect((await kube.get("example.org/v1/Bare", "default/moving")).spec).toEqual({ size: 2 });
  await expectSettled(workspace);
});

test("creates its namespace, times out on a workload, undoes that when atomic, and does not wait when told", async () => {
  const { kube, kubelet } = sandbox.cluster;
  const stackOf = (props: Objects) =>
    manifestsStack(sandbox, {
      slow: { namespace: "slow", createNamespace: true, manifests: [deployment("slow")], ...props },
    });
  const workspace = sandbox.workspace();
  kubelet.pause();
  await expect(workspace.deploy(stackOf({ timeoutSeconds: 3, atomic: true }))).rejects.toThrow(
    "context deadline exceeded",
  );
  expect(await kube.list("apps/v1/Deployment", "slow")).toEqual([]);
  await workspace.deploy(stackOf({ wait: false }));
  expect((await kube.get("apps/v1/Deployment", "slow/slow")).status.readyReplicas).toBeUndefined();
  kubelet.resume();
});
