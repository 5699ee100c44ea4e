import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { TerraformAsset, Token } from "cdktf";
import { Construct } from "constructs";
import { parseDocument } from "yaml";
import { fail } from "../terraform/errors";
import { escapeTemplates } from "../terraform/escaping";
import { projectPath, readTextFile } from "../terraform/files";
import { stackSingleton } from "../terraform/registry";
import { checkLiteral, Rule } from "../terraform/validation";

/** Where a Helm chart comes from: a repository, or a local folder. On an add-on, each field overrides a pinned default. */
export interface ChartSource {
  /**
   * The URL of a chart repository or OCI registry, without the chart's name.
   *
   * @default - the add-on's own; otherwise `name` is a whole URL, or `path` is set
   */
  readonly repository?: string;

  /**
   * The chart's name in the repository.
   *
   * @default - the add-on's own
   */
  readonly name?: string;

  /**
   * An exact version. The Helm provider refuses a range.
   *
   * @default - the add-on's pinned version; otherwise the newest, at each plan
   */
  readonly version?: string;

  /**
   * A local chart's folder, absolute or relative to cdktf.json. It is copied into the stack.
   *
   * @default - the chart comes from a repository
   */
  readonly path?: string;
}

/** Helm loads no larger file of a chart. */
const MAX_CHART_YAML_BYTES = 5 * 1024 * 1024;

const EXACT_VERSION: Rule = {
  pattern: /^v?\d+(\.\d+)?(?<patch>\.\d+)?([-+][\w.+-]+)?$/,
  problem: 'is not an exact version, and the Helm provider refuses a range. Use one such as "1.2.3".',
};

/** Whether an exact version has all three numbers. helmfile reads a shorter one as a range. */
export function isFullVersion(version: string): boolean {
  return EXACT_VERSION.pattern.exec(version)?.groups?.patch !== undefined;
}

/** The attributes of a `helm_release` that say where its chart is. */
export interface ChartLocation {
  readonly chart: string;
  readonly repository?: string;
  readonly version?: string;
}

/** An add-on's pinned chart, under the user's fields. A local path replaces it whole. */
export function overrideChart(pinned: ChartSource, override: ChartSource = {}): ChartSource {
  if (override.path !== undefined) return override;
  return {
    repository: override.repository ?? pinned.repository,
    name: override.name ?? pinned.name,
    version: override.version ?? pinned.version,
  };
}

/** The folder of a chart that ships in lib/<folder>/chart, whether this code runs from lib/ or dist/. */
export function bundledChart(folder: string): ChartSource {
  return { path: join(__dirname, "..", "..", "lib", folder, "chart") };
}

export function locateChart(scope: Construct, source: ChartSource): ChartLocation {
  const { path, repository, name, version } = source ?? {};
  if (path !== undefined) {
    if ((repository ?? name ?? version) !== undefined) {
      fail(
        scope,
        `chart.path "${path}" is a local chart, which has its own name and version. Remove chart.repository, chart.name and chart.version.`,
      );
    }
    return localChart(scope, path);
  }
  if (!name)
    fail(
      scope,
      "chart has neither a name nor a path. Give repository, name and version, or the path of a local chart.",
    );
  if (repository === undefined && !Token.isUnresolved(name) && !name.includes("://")) {
    fail(
      scope,
      `chart.name "${name}" has no repository, and a worker has no "helm repo add". Set chart.repository, or chart.path for a local chart.`,
    );
  }
  if (version !== undefined) checkLiteral(scope, "chart.version", version, EXACT_VERSION);
  return escapeTemplates({ chart: name, repository, version });
}

function localChart(scope: Construct, path: string): ChartLocation {
  const folder = projectPath(scope, "chart.path", path);
  const manifest = join(folder, "Chart.yaml");
  if (!existsSync(manifest))
    fail(scope, `chart.path "${path}" has no Chart.yaml (looked in ${folder}). Name the chart's folder.`);
  const text = readTextFile(manifest, MAX_CHART_YAML_BYTES, (problem) =>
    fail(scope, `the Chart.yaml in chart.path "${path}" ${problem}`),
  );
  const version = parseDocument(text, { schema: "failsafe" }).get("version");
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

/** Unlike CDKTF's own hash, this one sees a renamed file. */
function hashFolder(folder: string): string {
  const hash = createHash("sha256");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => file.replaceAll(sep, "/"));
  for (const file of files.sort()) {
    if (statSync(join(folder, file)).isFile()) hash.update(`${file}\0`).update(readFileSync(join(folder, file)));
  }
  return hash.digest("hex").slice(0, 12);
}
