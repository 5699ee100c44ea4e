// What the next deploy does after one that failed, was killed, or met a one-off error.
import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformStack } from "cdktf";
import { HelmChart, HelmChartProps, Manifests } from "../../../lib";
import { eventually, Json, useSandbox, Workspace } from "../../sandbox";
import { stepsInOrder } from "../../steps";
import { expectSettled } from "../auth/support";
import { chartWith, configMap, crd, custom, deployment, useProxy } from "./support";

const sandbox = useSandbox();
const through = useProxy(sandbox);
const kube = () => sandbox.cluster.kube;
const WIDGET = "example.org/v1/Widget";

/** Installs the objects in its values. */
let path: string;
beforeAll(async () => {
  path = chartWith(sandbox, "objects", {
    "templates/all.yaml": "{{ range .Values.objects }}\n---\n{{ toJson . }}\n{{ end }}",
  });
  await kube().create(crd("Widget"));
  await eventually(() => kube().list(WIDGET));
});

/** The API server refuses it, and Helm sends it after the built-in kinds and the Widget. */
const REFUSED = {
  apiVersion: "apiregistration.k8s.io/v1",
  kind: "APIService",
  metadata: { name: "refused" },
  spec: { groupPriorityMinimum: 1, versionPriority: 1 },
};

describe("a Manifests and a HelmChart, each in its own namespace", () => {
  const step = stepsInOrder();
  const NAMESPACES = ["manifests", "chart"];
  let workspace: Workspace;

  const stackOf =
    (objects: Json[], props: Partial<HelmChartProps> = {}) =>
    (stack: TerraformStack) => {
      const common = {
        cluster: through.connect(stack),
        name: "app",
        createNamespace: true,
        timeoutSeconds: 1,
        ...props,
      };
      new Manifests(stack, "Objects", { ...common, namespace: "manifests", manifests: objects });
      new HelmChart(stack, "Chart", { ...common, namespace: "chart", chart: { path }, values: { objects } });
    };
  const app = (data: Record<string, string>, ...more: Json[]) => [
    configMap("app", data),
    custom("Widget", "app", data),
    ...more,
  ];
  async function expectLive(data: object): Promise<void> {
    for (const namespace of NAMESPACES) {
      const [map, widget] = await Promise.all(
        ["v1/ConfigMap", WIDGET].map((type) => kube().get(type, `${namespace}/app`)),
      );
      expect({ namespace, map: map.data, widget: widget.spec }).toEqual({ namespace, map: data, widget: data });
    }
  }
  const deployments = async () =>
    (await Promise.all(NAMESPACES.map((it) => kube().list("apps/v1/Deployment", it)))).flat();
  const [THEIRS, GOOD] = [{ theirs: "kept" }, { size: "2" }];

  step("match the corrected code after an install that timed out", async () => {
    workspace = sandbox.workspace({ localBackend: true });
    sandbox.cluster.kubelet.pause();
    await expect(workspace.deploy(stackOf(app({ size: "1", dropped: "x" }, deployment("stuck"))))).rejects.toThrow(
      /deadline.*deadline/,
    );
    await workspace.deploy(stackOf(app(GOOD)));
    await expectLive(GOOD);
    expect(await deployments()).toEqual([]);
    await expectSettled(workspace);
  });

  step("undo all of a failed upgrade when the code is reverted, and keep what others added", async () => {
    for (const namespace of NAMESPACES) {
      await kube().patch("v1/ConfigMap", `${namespace}/app`, { data: THEIRS });
      await kube().patch(WIDGET, `${namespace}/app`, { spec: THEIRS });
    }
    await expect(workspace.deploy(stackOf(app({ size: "3", added: "x" }, deployment("stuck"))))).rejects.toThrow(
      "deadline",
    );
    await expectLive({ size: "3", added: "x", ...THEIRS });

    await workspace.deploy(stackOf(app(GOOD)));
    await expectLive({ ...GOOD, ...THEIRS });
    expect(await deployments()).toEqual([]);
    await expectSettled(workspace);
  });

  step("go on after Terraform was killed in an upgrade", async () => {
    const waiting = NAMESPACES.map(
      (namespace) =>
        new Promise<void>((resolve) =>
          through.proxy.before(RegExp(`^PATCH .*/${namespace}/widgets/`), () => new Promise(() => resolve())),
        ),
    );
    const killed = workspace.deploy(stackOf(app({ size: "4" }))).catch(() => "killed");
    await Promise.all(waiting);
    await workspace.kill();
    expect(await killed).toBe("killed");

    await workspace.deploy(stackOf(app({ size: "5" })));
    await expectLive({ size: "5", ...THEIRS });
    await expectSettled(workspace);
  });

  step("stay in the state when a refresh meets a 500, and can be taken back once they have left it", async () => {
    const failRefresh = () =>
      through.proxy.before(/^GET .*\/chart\/secrets\?labelSelector=name=app,owner=helm$/, () => 500);
    const refusal = /test\/Chart: the release .*app.* is in the cluster, but not in the state/;
    for (const command of ["apply", "destroy"]) {
      failRefresh();
      await expect(workspace.run(command, "-auto-approve")).rejects.toThrow(refusal);
    }

    const { name } = workspace.state().resources.find((it: Json) => /^Chart_[0-9A-F]{8}$|^Chart_Release/.test(it.name));
    await workspace.run("state", "rm", `helm_release.${name}`);
    const [replace] = await workspace.apply().then(
      () => [],
      (error) => /-replace='[^']+'(?! to take it back\.\\)/.exec(error.message)!,
    );
    await workspace.run("apply", "-auto-approve", replace.replaceAll("'", ""));
    await expectLive({ size: "5", ...THEIRS });
    await expectSettled(workspace);
  });

  step("are destroyed, even if someone has uninstalled one", async () => {
    for (const { metadata } of await kube().list("v1/Secret", "chart"))
      if (metadata.labels.owner === "helm") await kube().delete("v1/Secret", `chart/${metadata.name}`);
    await workspace.destroy();
    expect(await kube().list(WIDGET, "manifests")).toEqual([]);
    for (const namespace of NAMESPACES) expect(await kube().list("v1/Secret", namespace)).toEqual([]);
  });
});

test("an atomic upgrade that fails keeps the keys and the replica count that others set", async () => {
  const { spec, ...workload } = deployment("scaled");
  const stackOf =
    (size: string, more: Json[] = []) =>
    (stack: TerraformStack) => {
      const manifests = [
        configMap("atomic", { size }),
        { ...workload, spec: { ...spec, replicas: undefined } },
        ...more,
      ];
      new Manifests(stack, "Atomic", {
        cluster: through.connect(stack),
        name: "atomic",
        manifests,
        atomic: true,
        detectDrift: true,
      });
    };
  sandbox.cluster.kubelet.resume();
  const workspace = sandbox.workspace();
  await workspace.deploy(stackOf("1"));
  await kube().patch("v1/ConfigMap", "default/atomic", { data: { theirs: "kept" } });
  await kube().patch("apps/v1/Deployment", "default/scaled", { spec: { replicas: 3 } });

  await expect(workspace.deploy(stackOf("2", [REFUSED]))).rejects.toThrow("rolled back");
  expect((await kube().get("v1/ConfigMap", "default/atomic")).data).toEqual({ size: "1", theirs: "kept" });
  expect((await kube().get("apps/v1/Deployment", "default/scaled")).spec.replicas).toBe(3);
});

test("a killed install is taken up again, and a failed one does not keep values that the code has dropped", async () => {
  const stackOf = (values?: Json) => (stack: TerraformStack) =>
    new HelmChart(stack, "Chart", {
      cluster: through.connect(stack),
      name: "first",
      namespace: "default",
      chart: { path },
      values,
    });
  const workspace = sandbox.workspace({ localBackend: true });
  through.proxy.before(/^POST .*\/configmaps/, () => workspace.kill());
  await expect(workspace.deploy(stackOf({ objects: [configMap("first")] }))).rejects.toThrow();

  await expect(workspace.deploy(stackOf({ objects: [configMap("first"), REFUSED] }))).rejects.toThrow("is invalid");
  await workspace.deploy(stackOf());
  expect(await kube().find("v1/ConfigMap", "default/first")).toBeUndefined();
  await expectSettled(workspace);
});

test("someone else's release is refused without adoptExisting, whether its install or its upgrade failed or is running", async () => {
  const NAMES = ["install-failed", "upgrade-failed"];
  const theirs = (refused: string[]) => (stack: TerraformStack) => {
    sandbox.cluster.providers(stack);
    for (const name of NAMES) {
      const objects = [configMap(name, { by: "them" }), ...(refused.includes(name) ? [REFUSED] : [])];
      new Release(stack, name, { name, chart: path, values: [JSON.stringify({ objects })], replace: true });
    }
  };
  const ours = (adoptExisting?: boolean) => (stack: TerraformStack) => {
    const common = { cluster: through.connect(stack), namespace: "default", chart: { path }, adoptExisting };
    for (const name of NAMES)
      new HelmChart(stack, name, { ...common, name, values: { objects: [configMap(name, { by: "us" })] } });
  };
  const authors = () =>
    Promise.all(NAMES.map(async (name) => (await kube().get("v1/ConfigMap", `default/${name}`)).data.by));
  const [other, workspace] = [sandbox.workspace(), sandbox.workspace()];
  for (const refused of [[NAMES[0]], NAMES]) await expect(other.deploy(theirs(refused))).rejects.toThrow("is invalid");

  // A first plan cannot read the cluster.
  await expect(workspace.deploy(ours())).rejects.toThrow(/cannot re-use a name.*cannot re-use a name/);
  await expect(workspace.plan()).rejects.toThrow(
    /(test\/\w+-failed: the release \S+ exists with a failed revision.*){2}/,
  );
  expect(await authors()).toEqual(["them", "them"]);

  const last = "default/sh.helm.release.v1.upgrade-failed.v2";
  await kube().patch("v1/Secret", last, { metadata: { labels: { status: "pending-upgrade" } } });
  await expect(workspace.deploy(ours(true))).rejects.toThrow(
    `test/upgrade-failed: the release "upgrade-failed" has an unfinished Helm operation, and this stack has no record of starting it. If no Helm command is running, deploy again after "kubectl delete secret --namespace ${last.replace("/", " ")}"`,
  );
  await kube().delete("v1/Secret", last);
  await workspace.apply();
  expect(await authors()).toEqual(["us", "us"]);
  await expectSettled(workspace);
});
