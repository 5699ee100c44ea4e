import { TerraformStack } from "cdktf";
import { EksConnection, Manifests, ManifestsProps } from "../../../lib";
import { useSandbox } from "../../sandbox";
import { expectSettled } from "../auth/support";

const sandbox = useSandbox();
const connect = (stack: TerraformStack) =>
  EksConnection.fromProviders(stack, "Cluster", sandbox.cluster.providers(stack));

const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.org" },
  spec: {
    group: "example.org",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

test("installs a CRD and its objects in one apply, and destroys all but what it keeps", async () => {
  const { kube } = sandbox.cluster;
  const workspace = sandbox.workspace();
  await workspace.deploy((stack) => {
    const cluster = connect(stack);
    const crd = new Manifests(stack, "Crd", { cluster, name: "crd", manifests: [CRD], keepOnDestroy: true });
    const widget = {
      apiVersion: "example.org/v1",
      kind: "Widget",
      metadata: { name: "one" },
      spec: { size: 10_000_000, on: false },
    };
    new Manifests(stack, "Widgets", { cluster, name: "widgets", manifests: [widget], dependsOn: [crd] });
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
      cluster: connect(stack),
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
