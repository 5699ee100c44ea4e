import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { HelmChart, HelmChartProps, IImageMirror, Manifests } from "../../lib";
import { overrideChart } from "../../lib/kubernetes/chart-source";
import { mirrorImage } from "../../lib/kubernetes/image-mirror";
import { mergeValues } from "../../lib/kubernetes/values";
import { resourcesOf, testStack, valuesOf } from "../assertions";

const CHART = { repository: "https://charts.example.org", name: "app", version: "1.2.3" };

function helmChart(props: Partial<HelmChartProps> = {}) {
  const { stack, cluster } = testStack();
  const chart = new HelmChart(stack, "App", { cluster, name: "app", namespace: "web", chart: CHART, ...props });
  return { stack, cluster, chart, release: () => resourcesOf(stack, "helm_release")[0] };
}

test.each<[Partial<HelmChartProps>, string]>([
  [{ name: "My App" }, 'prod/App: name "My App" is not a valid Helm release name'],
  [{ name: "a".repeat(54) }, "Use up to 53"],
  [{ namespace: "a.b" }, 'namespace "a.b" is not a valid Kubernetes name'],
  [{ timeoutSeconds: 0.5 }, "timeoutSeconds 0.5 is out of range"],
  [{ chart: {} }, "chart has neither a name nor a path"],
  [{ chart: { name: "stable/app" } }, 'chart.name "stable/app" has no repository'],
  [{ chart: { ...CHART, version: "~1.2" } }, 'chart.version "~1.2" is not an exact version'],
  [{ chart: { ...CHART, path: "chart" } }, "Remove chart.repository"],
  [{ chart: { path: __dirname } }, "has no Chart.yaml"],
])("refuses %j", (props, message) => {
  expect(() => helmChart(props)).toThrow(message);
});

test("refuses two releases of one name in one namespace", () => {
  const { stack, cluster } = helmChart();
  new HelmChart(stack, "Elsewhere", { cluster, name: "app", namespace: "other", chart: CHART });
  expect(() => new HelmChart(stack, "Twin", { cluster, name: "app", namespace: "web", chart: CHART })).toThrow(
    "already declared by prod/App",
  );
});

test("takes over a working release only when asked to, and never undoes an adoption", () => {
  expect(helmChart().release()).not.toHaveProperty("upgrade_install");
  expect(helmChart({ atomic: true }).release()).toMatchObject({ atomic: true, replace: false });
  expect(helmChart({ atomic: true, adoptExisting: true }).release()).toMatchObject({
    atomic: false,
    take_ownership: true,
    upgrade_install: expect.any(String),
  });
});

test("lays added values over the first ones", () => {
  const { stack, chart } = helmChart({ values: { a: 1 } });
  chart.addValues({ a: null });
  expect(valuesOf(stack, "app")).toEqual([{ a: 1 }, { a: null }]);
});

test("plans a change when a file of a local chart is only renamed", () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "chart-"));
  fs.writeFileSync(path.join(folder, "Chart.yaml"), "\uFEFFname: app\r\nversion: 1.10\r\n");
  fs.writeFileSync(path.join(folder, "a.yaml"), "");
  const before = helmChart({ chart: { path: folder } }).release();
  fs.renameSync(path.join(folder, "a.yaml"), path.join(folder, "b.yaml"));
  const after = helmChart({ chart: { path: folder } }).release();
  fs.rmSync(folder, { recursive: true });
  expect(before).toMatchObject({ chart: expect.stringMatching(/^\.\/assets\//), version: "1.10" });
  expect(after.chart).not.toBe(before.chart);
});

test.each([
  ["kind: ConfigMap", "manifests[0] is not an object"],
  [{ apiVersion: "v1", metadata: { name: "a" } }, "manifests[0] has no kind"],
  [{ apiVersion: "v1", kind: "ConfigMap", metadata: {} }, "manifests[0] has no metadata.name"],
])("refuses the manifest %j", (manifest: any, message) => {
  const { stack, cluster } = testStack();
  expect(() => new Manifests(stack, "Objects", { cluster, name: "a", manifests: [manifest] })).toThrow(
    `prod/Objects: ${message}`,
  );
});

test("overrides a pinned chart field by field, or whole by a path", () => {
  expect(overrideChart(CHART, { version: "2.0.0" })).toEqual({ ...CHART, version: "2.0.0" });
  expect(overrideChart(CHART, { path: "chart" })).toEqual({ path: "chart" });
});

test("merges maps and replaces lists, as Helm does", () => {
  expect(mergeValues({ a: { b: 1, list: [1] }, c: 1 }, undefined, { a: { list: [2] }, c: undefined })).toEqual({
    a: { b: 1, list: [2] },
    c: 1,
  });
});

test("points an image at its own registry's mirror, keeping the tag and the digest", () => {
  const { stack } = testStack();
  const mirror: IImageMirror = {
    fqn: "",
    upstreamRegistry: "quay.io",
    mirrorRepository: (repository) => `ecr/${repository}`,
  };
  expect(mirrorImage(stack, "quay.io/a/b:v1@sha256:00", [mirror])).toBe("ecr/a/b:v1@sha256:00");
  expect(mirrorImage(stack, "ghcr.io/a/b:v1", [mirror])).toBe("ghcr.io/a/b:v1");
  expect(() => mirrorImage(stack, "quay.io/a", [mirror, mirror])).toThrow('2 mirrors of "quay.io"');
});
