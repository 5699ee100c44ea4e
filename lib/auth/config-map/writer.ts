import { Release } from "@cdktf/provider-helm/lib/release";
import type { Resource } from "@cdktf/provider-null/lib/resource";
import { ITerraformDependable, Lazy, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { onceClusterExists } from "../../connection/first-plan";
import { internalsOf } from "../../connection/internals";
import { bundledChart, locateChart, WITHOUT_SCHEMA_DOWNLOADS } from "../../kubernetes/chart-source";
import { checkReleasesReadable } from "../../kubernetes/read-check";
import { guardUninstall } from "../../kubernetes/uninstall-guard";
import { atSynth } from "../../terraform/at-synth";
import { warnOfProblems, warnUnless } from "../../terraform/blocks";
import { hcl, lazyLocal, local } from "../../terraform/expression";
import { addDependencies, nullResource } from "../../terraform/ordering";
import { knownOr } from "../../terraform/unknown";
import { precondition, refuseProblems } from "../../terraform/validation";
import { AccessEntryWriter } from "../access-entries/writer";
import { deployerArns } from "../deployer";
import { AuthMode, UnmanagedEntries } from "../mappings";
import { stillReadsAwsAuth } from "../mode-check";
import { stackAccess } from "../stack-access";
import { Turn } from "../turns";
import { Declarations } from "../input/declarations";
import { Preview } from "./preview";

/** Helm keeps a release in a Secret of at most 1 MiB, compressed and in base64. The rest is for the chart itself. */
const MAX_STORED_BYTES = 1_000_000;

export interface ConfigMapWriterProps {
  readonly cluster: IEksConnection;
  readonly owner: string;
  readonly mode: AuthMode;
  readonly keepOnDestroy: boolean;
  readonly pruneNodeRoles: boolean;
  readonly unmanaged: UnmanagedEntries;
  readonly declarations: Declarations;
  readonly entryWriter?: AccessEntryWriter;
  /** A resource that the access entries and this writer depend on. */
  readonly gate: TerraformResource;
  readonly dependsOn: ITerraformDependable[];
  /** It is asked at synth. */
  readonly turn: () => Turn;
  /** Whether the first deploy must apply something before it can read the cluster. It is asked at synth. */
  readonly waitsForAccess: () => boolean;
}

/** Merges one owner's mappings into aws-auth. The chart decides, once for the plan and once more as it writes. */
export class ConfigMapWriter {
  public readonly release: Release;
  /** Its id tells this state from another that uses the same owner. It is unknown only in the first plan. */
  public readonly state: Resource;
  /** A Terraform object that every plan knows: what `_report.tpl` prints. */
  public readonly report: string;

  private readonly preview: Preview;
  private readonly deployers: string;
  private readonly isMoving?: string;
  /** Terraform objects, for the maps that need them: what this stack declares, and what its audit listed. */
  private stack?: string;
  private audit?: string;
  private completeReport?: string;

  constructor(
    private readonly scope: Construct,
    private readonly props: ConfigMapWriterProps,
  ) {
    const { cluster, owner, mode, declarations, dependsOn, entryWriter, gate } = props;
    const state = (this.state = nullResource(scope, "State", { dependsOn }));
    checkReleasesReadable(scope, cluster, "kube-system", [internalsOf(cluster).reachable, state]);
    this.deployers = knownOr(deployerArns(scope, cluster), []);
    if (mode === AuthMode.API) {
      this.isMoving = stillReadsAwsAuth(cluster);
      this.stack = stackAccess(cluster);
    }
    const waitFor = Lazy.stringValue({ produce: () => this.readGate() });
    const preview = (this.preview = new Preview(scope, { cluster, owner, waitFor }));
    const known = (): object => this.values("known", knownOr(state.id, ""));
    const knownWorld = (): object => this.world((value) => knownOr(value, null));
    const report = (this.report = preview.run("Report", known, knownWorld));

    // The last item is marked sensitive only to keep it out of the plan.
    const values = lazyLocal(scope, "Values", () => [
      ...declarations.accessValues(),
      `# If this release is destroyed, the entries of owner ${owner} stay in aws-auth. For the chart:`,
      hcl`sensitive(jsonencode(${{ ...this.values("sorted", state.id), plan: hcl`${report}.plan` }}))`,
    ]);
    // Never `atomic`: a rollback would write a stale map.
    const release = (this.release = new Release(scope, "Release", {
      provider: cluster.helmProvider,
      dependsOn,
      name: `aws-auth-${owner}`,
      namespace: "kube-system",
      ...locateChart(scope, bundledChart("auth/config-map")),
      ...WITHOUT_SCHEMA_DOWNLOADS,
      values: Token.asList(values),
      // With this set, the provider keeps no copy of the values in `metadata`, which every plan would print.
      setWoRevision: 1,
      maxHistory: 3,
      wait: false,
      takeOwnership: true,
      // Lets the next apply retry a failed install. With a version set, it does not contact the cluster at plan.
      upgradeInstall: true,
    }));
    guardUninstall(scope, cluster, release);

    warnOfProblems(scope, "Changes", hcl`${report}.warnings`);
    refuseProblems(scope, release, "Problems", hcl`${report}.problems`);
    const shown = hcl`slice(${values}, 0, length(${values}) - 1)`;
    const fits = hcl`length(base64gzip(jsonencode([${shown}, ${report}.stored]))) <= ${MAX_STORED_BYTES}`;
    precondition(
      scope,
      release,
      fits,
      "Helm would store more than 1 MB for this map, compressed. Use fewer or shorter names, or split the mappings between maps with different owners.",
    );
    atSynth(scope, () => {
      for (const resource of [state, release]) addDependencies(resource, props.turn().after);
      // Access entries come before the release, so what the plan could not check is checked before them.
      if (!entryWriter || !declarations.hasTokens) return;
      const late = preview.run("Late", () => this.values("all", ""));
      refuseProblems(scope, gate, "LateProblems", hcl`${late}.problems`);
    });
  }

  /** A Terraform list of `{ arn, username, groups }`. */
  public get unmanagedEntries(): string {
    return hcl`values(${this.complete()}.unmanaged)`;
  }

  /** Checks the live access entries too. What the plan could not check, the apply does before it writes aws-auth. */
  public useAudit(listing: string): void {
    const { scope, report } = this;
    this.audit = listing;
    this.stack = stackAccess(this.props.cluster);
    const unseen = (key: string): string =>
      hcl`[for it in ${this.complete()}[${key}] : it if !contains(${report}[${key}], it)]`;
    refuseProblems(scope, this.release, "LateEntryProblems", unseen("entryProblems"));
    const warnings = local(scope, "LateEntryWarnings", unseen("entryWarnings"));
    warnUnless(scope, "NoLateEntryWarnings", hcl`length(${warnings}) == 0`, hcl`join("\n\n", ${warnings})`);
  }

  public addModuleYaml(text: string): void {
    const { problems, parses, scope } = this.props.declarations.addModuleYaml(text);
    refuseProblems(scope, this.release, "Problems", problems);
    precondition(scope, this.release, parses, "moduleYaml is not valid YAML.");
  }

  /** Like `report`, but it waits for the apply if anything is unknown. */
  private complete(): string {
    const values = (): object => this.values("all", knownOr(this.state.id, ""));
    return (this.completeReport ??= this.preview.run("Complete", values, () => this.world((value) => value)));
  }

  /** @param read is applied to what is read from the cluster and from EKS, which a plan may not know */
  private world(read: (value: string) => string): object {
    const { deployers, isMoving, stack, audit } = this;
    const { earlier } = this.props.turn();
    return { cluster: read(this.preview.live), audit: audit && read(audit), stack, earlier, deployers, isMoving };
  }

  private values(which: "all" | "known" | "sorted", stateId: string): object {
    const { owner, mode, keepOnDestroy, pruneNodeRoles, unmanaged, declarations } = this.props;
    const settings = { owner, mode, keepOnDestroy, pruneNodeRoles, unmanaged, stateId };
    return { construct: this.scope.node.path, ...settings, ...declarations.chartValues(which) };
  }

  /** A string that is unknown for as long as the cluster cannot be read. */
  private readGate(): string {
    const { cluster, entryWriter, waitsForAccess } = this.props;
    if (waitsForAccess()) return `${internalsOf(cluster).reachable.id}${this.state.id}`;
    if (!entryWriter) return onceClusterExists(cluster, "");
    // `anytrue` is known as soon as one condition is true. So only a first plan waits, and only for the deployer's own entry.
    return onceClusterExists(
      cluster,
      hcl`tostring(anytrue([${this.state.id} != "", !${entryWriter.includesPlanner}]))`,
    );
  }
}
