import { Token } from "cdktf";
import { Construct } from "constructs";
import { fail, warn } from "../terraform/errors";
import { escapeTemplates } from "../terraform/escaping";
import { checkLiteral, Rule } from "../terraform/validation";
import { bundledChartFolder, localChart } from "./local-chart";

/**
 * Where a Helm chart comes from: a repository, or a local folder. For a construct with a pinned chart, such as
 * `CertManager`, each field overrides the pinned value.
 */
export interface ChartSource {
  /**
   * The URL of a chart repository or OCI registry, without the chart's name.
   *
   * @default - the pinned chart's repository. Without a pinned chart, `name` must be a whole URL, or `path` must be
   * set.
   */
  readonly repository?: string;

  /**
   * The chart's name in the repository.
   *
   * @default - the pinned chart's name. Without a pinned chart, `path` must be set.
   */
  readonly name?: string;

  /**
   * An exact version. The Helm provider refuses a range.
   *
   * @default - the pinned chart's version. Without a pinned chart, the newest version at the first install. A newer
   * version does not by itself cause an upgrade.
   */
  readonly version?: string;

  /**
   * A local chart's folder or .tgz archive, absolute or relative to cdktf.json. It is copied into the stack, with its
   * `file://` dependencies.
   *
   * @default - the chart comes from a repository
   */
  readonly path?: string;

  /**
   * The username for the repository or registry. The username and password are stored in the state. The plan hides the
   * password.
   *
   * @default - no login. For an ECR registry, an `EksConnection` with `ephemeralToken` signs in as its AWS identity.
   */
  readonly username?: string;

  /**
   * The password or access token that goes with `username`.
   *
   * @default - no password is sent
   */
  readonly password?: string;
}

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
  readonly repositoryUsername?: string;
  readonly repositoryPassword?: string;
}

/** A pinned chart, overridden by the user's fields. A local path replaces the whole source. */
export function overrideChart(pinned: ChartSource, override: ChartSource = {}): ChartSource {
  if (override.path !== undefined) return override;
  return {
    ...override,
    repository: override.repository ?? pinned.repository,
    name: override.name ?? pinned.name,
    version: override.version ?? pinned.version,
  };
}

/** A chart that ships in lib/<folder>/chart. */
export function bundledChart(folder: string): ChartSource {
  return { path: bundledChartFolder(folder) };
}

/**
 * For a release of a bundled chart. Helm would download and parse a schema for each object, only to leave the check to
 * the API server.
 */
export const WITHOUT_SCHEMA_DOWNLOADS = { disableOpenapiValidation: true };

export function locateChart(scope: Construct, source: ChartSource): ChartLocation {
  const { path, repository, name, version, username, password } = source ?? {};
  if ((username === undefined) !== (password === undefined)) {
    fail(
      scope,
      `chart.${username === undefined ? "username" : "password"} is missing. A login needs both chart.username and chart.password.`,
    );
  }
  if (path !== undefined) {
    if ((repository ?? name ?? version) !== undefined) {
      fail(
        scope,
        `chart.path "${path}" is a local chart, which has its own name and version. Remove chart.repository, chart.name and chart.version.`,
      );
    }
    if (username !== undefined)
      warn(
        scope,
        `chart.path "${path}" is a local chart, so its login has no effect. Remove chart.username and chart.password.`,
      );
    const copy = localChart(scope, path);
    return { chart: copy.chart, version: copy.version };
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
  if (version !== undefined) checkVersion(scope, version);
  return escapeTemplates({
    chart: name,
    repository,
    version,
    repositoryUsername: username,
    repositoryPassword: password,
  });
}

function checkVersion(scope: Construct, version: string): void {
  checkLiteral(scope, "chart.version", version, EXACT_VERSION);
  if (Token.isUnresolved(version) || isFullVersion(version)) return;
  warn(
    scope,
    `chart.version "${version}" is short, and the plan fails unless the chart spells its version exactly so. Write all three numbers, as in "1.2.0".`,
  );
}
