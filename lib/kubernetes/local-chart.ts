import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import type { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformAsset } from "cdktf";
import { Construct } from "constructs";
import { parseDocument } from "yaml";
import { attributesOf } from "../terraform/blocks";
import { addSynthCheck, fail } from "../terraform/errors";
import { projectPath, readTextFile } from "../terraform/files";
import { stackSingleton } from "../terraform/registry";

/** Helm loads no larger file of a chart. */
const MAX_CHART_YAML_BYTES = 5 * 1024 * 1024;

interface ChartYaml {
  readonly name?: unknown;
  readonly version?: unknown;
  readonly dependencies?: unknown;
}

/** Copies a chart's folder into the stack. */
export function localChart(scope: Construct, path: string): { chart: string; version: string } {
  const folder = projectPath(scope, "chart.path", path);
  if (!existsSync(join(folder, "Chart.yaml")))
    fail(scope, `chart.path "${path}" has no Chart.yaml (looked in ${folder}). Name the chart's folder.`);
  const { version } = readChartYaml(scope, path, "Chart.yaml");
  if (typeof version !== "string" || version === "")
    fail(scope, `the Chart.yaml in chart.path "${path}" has no version. Add one.`);

  // One copy serves every release of the chart, and its path changes only with its content.
  const assetHash = hashFolder(folder);
  const asset = stackSingleton(
    scope,
    `Chart-${assetHash}`,
    (stack, id) => new TerraformAsset(stack, id, { path: folder, assetHash }),
  );
  return { chart: `./${asset.path}`, version };
}

/** Refuses a chart whose dependencies are not in its charts/ folder, unless the release is told to download them. */
export function checkDependencies(scope: Construct, path: string, release: Release): void {
  const declared = ["Chart.yaml", "requirements.yaml"].flatMap(
    (file) => readChartYaml(scope, path, file).dependencies || [],
  );
  if (declared.length === 0) return;
  const charts = join(projectPath(scope, "chart.path", path), "charts");
  const entries = existsSync(charts) ? readdirSync(charts) : [];
  const unpacked = entries.map((entry) => readChartYaml(scope, path, join("charts", entry, "Chart.yaml")).name);
  // An archive's file name need not be its chart's, so each one could be any dependency.
  const archives = entries.filter((entry) => entry.endsWith(".tgz"));
  const names = new Set(declared.map((dependency) => (dependency as ChartYaml | null)?.name));
  const absent = [...names].filter((name) => !unpacked.includes(name));
  if (absent.length <= archives.length) return;

  const missing = absent.filter(
    (name) => !archives.some((archive) => archive.replace(/(-v?\d.*)?\.tgz$/, "") === name),
  );
  addSynthCheck(scope, () =>
    attributesOf(release).dependency_update
      ? undefined
      : `the dependency "${missing[0]}" of chart.path "${path}" is not in charts/. Run "helm dependency build" before synth.`,
  );
}

/** A file of the chart, or `{}` if it has none of that name. */
function readChartYaml(scope: Construct, path: string, name: string): ChartYaml {
  const file = join(projectPath(scope, "chart.path", path), name);
  if (!existsSync(file)) return {};
  const text = readTextFile(file, MAX_CHART_YAML_BYTES, (problem) =>
    fail(scope, `the ${name} in chart.path "${path}" ${problem}`),
  );
  return parseDocument(text, { schema: "failsafe" }).toJS() ?? {};
}

/** Unlike CDKTF's own hash, this one sees a renamed file. */
function hashFolder(folder: string): string {
  const hash = createHash("sha256");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => file.replaceAll(sep, "/"));
  for (const file of files.sort()) {
    if (statSync(join(folder, file)).isFile()) hash.update(`${file}\0`).update(readFileSync(join(folder, file)));
  }
  return hash.digest("hex").slice(0, 12);
}
