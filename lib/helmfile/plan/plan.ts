import { DNS_LABEL, RELEASE_NAME } from "../../kubernetes/names";
import { satisfies } from "../../terraform/validation";
import { HelmfileProblem } from "../problem";
import { Variables } from "../functions/variables";
import { readHelmfiles } from "../read/helmfiles";
import { parseSelectors } from "../read/selector";
import { Renderer } from "../render/renderer";
import { Report } from "../report";
import { EMPTY_MAP, YamlNode } from "../yaml/node";
import { DeclaredRelease } from "./declared-release";
import { readReleaseChart, ReleaseChart } from "./release-chart";
import { readReleaseValues, ReleaseValues } from "./release-values";
import { selectReleases } from "./select";
import { checkSupported } from "./supported";

/** The props of `HelmfileReleaseSet` that decide what is installed. */
export interface PlanOptions {
  readonly file: string;
  readonly selectors?: string[];
  readonly environment?: string;
  readonly namespace?: string;
  readonly includeNeeds?: boolean;
  readonly unmanagedReleases?: string[];
  readonly env?: Record<string, string>;
  readonly stateValues?: Record<string, unknown>;
  readonly releaseValues?: Record<string, Record<string, unknown>>;
  readonly renderYaml?: boolean;
  readonly ignoreHooks?: boolean;
  readonly secretsFromCode?: boolean;
}

export interface InstallOptions {
  readonly createNamespace: boolean;
  readonly wait: boolean;
  readonly timeoutSeconds: number;
  readonly atomic?: boolean;
  /** Attributes of `helm_release` for which `HelmChart` has no prop. */
  readonly attributes: Readonly<Record<string, string | number | boolean | undefined>>;
}

export interface PlannedRelease extends ReleaseValues {
  /** `namespace/name`. */
  readonly id: string;
  readonly name: string;
  readonly namespace: string;
  readonly chart: ReleaseChart;
  readonly options: InstallOptions;
  /** Ids of earlier releases in the same stage. */
  readonly needs: readonly string[];
}

export interface HelmfilePlan {
  /** Each stage is installed after the one before it. */
  readonly stages: readonly (readonly PlannedRelease[])[];
  readonly warnings: readonly string[];
}

/** Works out what `helmfile apply` would install. Throws a `HelmfileProblem`. */
export function planReleases(options: PlanOptions, processVariables: Variables["ofProcess"]): HelmfilePlan {
  const report = new Report();
  const { warn } = report;

  const selectors = parseSelectors(YamlNode.from(options.selectors).list());
  const helmfiles = readHelmfiles(options.file, selectors, {
    environmentName: options.environment ?? "default",
    namespace: options.namespace,
    stateValues: YamlNode.from(options.stateValues ?? {}),
    renderYaml: options.renderYaml,
    secretsFromCode: options.secretsFromCode,
    rendererIn: Renderer.forFolders({ given: options.env ?? {}, ofProcess: processVariables }, report),
    report,
    warn,
  });
  const selected = selectReleases(helmfiles, {
    includeNeeds: options.includeNeeds ?? false,
    unmanaged: new Set(options.unmanagedReleases),
    warn,
  });

  const releases = selected.flat().map(({ release }) => release);
  if (releases[0]?.kubeContext) {
    const kubeContext = releases[0].setting("kubeContext");
    warn(
      kubeContext.problem(`the kubeContext "${kubeContext.text()}" is not used: "cluster" decides where releases go.`),
    );
  }
  checkSupported(releases, options);
  const fromCode = valuesById(options.releaseValues ?? {}, releases);
  const stages = selected.map((stage) =>
    stage.map(({ release, needs }) => planRelease(release, needs, fromCode.get(release.id) ?? EMPTY_MAP)),
  );
  return { stages, warnings: [...report.warnings] };
}

function planRelease(release: DeclaredRelease, needs: readonly DeclaredRelease[], fromCode: YamlNode): PlannedRelease {
  const { id, name } = release;
  const namespace = release.namespace || "default";
  if (!satisfies(name, RELEASE_NAME)) throw release.setting("name").problem(`"${name}" ${RELEASE_NAME.problem}`);
  if (!satisfies(namespace, DNS_LABEL)) {
    throw release.setting("namespace").problem(`the namespace "${namespace}" ${DNS_LABEL.problem}`);
  }
  return {
    id,
    name,
    namespace,
    chart: readReleaseChart(release),
    options: readInstallOptions(release),
    needs: needs.map((need) => need.id),
    ...readReleaseValues(release, fromCode),
  };
}

function readInstallOptions(release: DeclaredRelease): InstallOptions {
  const defaults = release.helmfile.settings.get("helmDefaults");
  const option = (key: string): YamlNode => release.spec.get(key).or(defaults.get(key));
  return {
    createNamespace: option("createNamespace").boolean() ?? true,
    wait: release.setting("waitTemplate").or(option("wait")).boolean() ?? false,
    timeoutSeconds: option("timeout").wholeNumber() || 300,
    atomic: option("rollbackOnFailure").boolean() || option("atomic").boolean(),
    attributes: {
      max_history: option("historyMax").wholeNumber() ?? 10,
      wait_for_jobs: option("waitForJobs").boolean(),
      cleanup_on_fail: option("cleanupOnFail").boolean(),
      force_update: option("force").boolean(),
      recreate_pods: option("recreatePods").boolean(),
      reuse_values: option("reuseValues").boolean(),
      skip_crds: option("skipCRDs").boolean(),
      devel: option("devel").boolean(),
      disable_openapi_validation: option("disableOpenAPIValidation").boolean(),
      take_ownership: option("takeOwnership").boolean(),
      description: option("description").text() || undefined,
    },
  };
}

function valuesById(
  releaseValues: NonNullable<PlanOptions["releaseValues"]>,
  releases: readonly DeclaredRelease[],
): Map<string, YamlNode> {
  const idsByKey = new Map<string, string[]>();
  for (const { id, name } of releases) {
    idsByKey.set(id, [id]);
    if (!idsByKey.has(name)) idsByKey.set(name, []);
    idsByKey.get(name)!.push(id);
  }

  const result = new Map<string, YamlNode>();
  for (const [key, values] of Object.entries(releaseValues)) {
    const ids = idsByKey.get(key) ?? [];
    const refuse = (detail: string): HelmfileProblem =>
      new HelmfileProblem(undefined, `releaseValues["${key}"] ${detail}`);
    if (ids.length !== 1) {
      const choices = (ids.length > 0 ? ids : releases.map(({ id }) => id)).slice(0, 20).join(", ");
      throw refuse(`names ${ids.length > 0 ? "several releases" : "no selected release"}. Use one of: ${choices}.`);
    }
    if (result.has(ids[0])) throw refuse(`is the second entry for ${ids[0]}. Join the two.`);
    const node = YamlNode.from(values);
    if (!node.isMap) throw refuse("is not a plain object. Put tokens under its keys.");
    result.set(ids[0], node);
  }
  return result;
}
