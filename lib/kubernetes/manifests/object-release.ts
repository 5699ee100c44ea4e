import { TerraformStack, Token } from "cdktf";
import { Construct } from "constructs";
import { readyGate } from "../../connection/internals";
import { afterAllResources } from "../../terraform/at-synth";
import { addSynthCheck, partId, warn } from "../../terraform/errors";
import { hcl, lazyLocal, nonsensitive } from "../../terraform/expression";
import { Registry } from "../../terraform/registry";
import { precondition, refuseProblems } from "../../terraform/validation";
import { WITHOUT_SCHEMA_DOWNLOADS } from "../chart-source";
import { describeContents } from "../cluster-resources";
import { HelmChart, HelmChartProps } from "../helm-chart";
import { CHART } from "../release/one-time-release";
import { findDrift } from "./drift";
import { Adoption, refuseUnsafeMoves } from "./moves";
import { KubernetesObject, NAMESPACE } from "./object";
import { MAX_RELEASE_BYTES, ObjectValue, storedBytes, TOO_LARGE, valuesFor, valuesForList } from "./object-values";
import {
  checkFields,
  deleteExtraItems,
  installCrdsFirst,
  repairCustomResources,
  restartUnusableHistory,
} from "./steps";

export interface ObjectReleaseProps extends Omit<HelmChartProps, "chart" | "values" | "role"> {
  /** If it is undefined, the chart keeps only the kinds that hold data. */
  readonly keepOnDestroy?: boolean;
  readonly detectDrift: boolean;
  /** Brings back a deleted Namespace, even without `detectDrift`. */
  readonly restoresNamespaces?: boolean;
  readonly allowUnknownFields?: boolean;
  /** A release that has handed objects over to this one, and keeps them. */
  readonly sibling?: Adoption["holders"][number];
  /** Reads the cluster at plan, to refuse an adoption that another release would undo by deleting the object. */
  readonly checkMoves: boolean;
  /** A token for more objects. */
  readonly list?: string;
  /** Objects that Helm runs as hooks. */
  readonly hooks?: Record<string, unknown>[];
}

interface Entry extends ObjectValue {
  readonly object: KubernetesObject;
  readonly query: Adoption["query"];
}

/** A Helm release whose chart installs the objects in its values. */
export class ObjectRelease extends HelmChart {
  private readonly entries = new Map<string, Entry>();
  private readonly labels = new Set<string>();
  /** The objects that hold tokens, and a Terraform list of them. */
  private readonly withTokens: unknown[] = [];
  private readonly tokenList: string;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ObjectReleaseProps,
  ) {
    super(scope, partId(scope, id), { ...props, chart: CHART, values: {}, role: undefined });
    const { cluster, namespace, list, hooks, keepOnDestroy, adoptExisting, allowUnknownFields, detectDrift } = props;
    const { release, _history: history } = this;
    Object.assign(release, WITHOUT_SCHEMA_DOWNLOADS);
    Registry.of(TerraformStack.of(this), "ObjectReleases").add(this, this.node.path, () => "");
    describeContents(release, () => ({ objects: this.objects, hasMore: list !== undefined }));
    this.tokenList = lazyLocal(this, "Tokens", () => this.withTokens);

    const options = { keepOnDestroy, adoptExisting, allowUnknownFields, hooks, onlyMissing: !detectDrift };
    const values = lazyLocal(this, "Values", () => [
      ...valuesFor([...this.entries.values()]),
      ...(list === undefined ? [] : valuesForList(list)),
      "# For the chart:",
      hcl`sensitive(jsonencode(${{ ...options, ...history.chartValues, stateId: readyGate(cluster).id }}))`,
    ]);
    history.objectValues = values;
    history.definition = () => values;

    const objects = (): Entry[] =>
      [...this.entries.values()].filter(({ object }) => detectDrift || object.type === NAMESPACE);
    const drift =
      detectDrift || props.restoresNamespaces
        ? findDrift(this, { cluster, history, namespace, chart: CHART, values, objects })
        : undefined;
    const more = [
      history.retryNote,
      "# With detectDrift, what a plan last found in the cluster:",
      hcl`jsonencode({ differences = ${drift?.differences ?? {}} })`,
    ];
    release.values = Token.asList(hcl`concat(${values}, ${more})`);
    if (drift) {
      const problems = hcl`[for it in ${drift.findings} : format("%s: %s", it.key, it.problem) if try(it.problem, "") != ""]`;
      refuseProblems(this, release, "FixedFields", nonsensitive(problems));
    }
    this.refuseTooLarge();
    if (props.checkMoves) refuseUnsafeMoves(this, cluster, release, namespace, () => this.adoptions());

    // Other constructs add objects at synth, so this must come after them.
    afterAllResources(this, () => {
      const context = { scope: this, cluster, release, history, objects: this.objects, list, values };
      if (!allowUnknownFields && (this.entries.size > 0 || list !== undefined)) checkFields(context);
      restartUnusableHistory(context);
      installCrdsFirst(context);
      const known = drift && { ...drift, mayBeUnknown: history.mayBeUnknown("tokens", this.withTokens) };
      if (known && detectDrift) deleteExtraItems(context, known);
      repairCustomResources(context, { drift: known, adoptExisting, keepOnDestroy });
    });
  }

  public get objects(): KubernetesObject[] {
    return [...this.entries.values()].map(({ object }) => object);
  }

  /** A second manifest of one object replaces the first, as with kubectl. */
  public add(object: KubernetesObject): void {
    const identity = object.identity(this.props.namespace);
    const earlier = this.entries.get(identity)?.object;
    if (earlier && JSON.stringify(earlier.body) !== JSON.stringify(object.body)) {
      warn(
        this,
        `${earlier.source} and ${object.source} both declare ${object.label}, and only the second counts. Keep one.`,
      );
    }

    const expression =
      object.json === undefined ? hcl`${this.tokenList}[${this.withTokens.push(object.body) - 1}]` : undefined;
    const query = object.address
      ? { ...object.address, namespace: object.address.namespace ?? this.props.namespace }
      : {
          apiVersion: hcl`try(${expression}.apiVersion, "")`,
          kind: hcl`try(${expression}.kind, "")`,
          name: hcl`try(tostring(${expression}.metadata.name), "")`,
          namespace: hcl`try(coalesce(${expression}.metadata.namespace), ${this.props.namespace})`,
        };
    const key = object.address
      ? object.label
      : hcl`format("%s %s (%s)", ${query.kind}, ${query.name}, ${object.source})`;
    if (object.address) this.labels.add(object.label);
    this.entries.set(identity, {
      object,
      query: { ...query, isDeclared: true },
      key,
      expression,
      json: object.json,
      isSecret: object.type === "Secret",
    });
  }

  private refuseTooLarge(): void {
    let literalBytes: number | undefined;
    const ofLiterals = (): number =>
      (literalBytes ??= storedBytes(this.objects.map(({ json }) => json ?? "").join("")));
    addSynthCheck(this, () =>
      ofLiterals() > MAX_RELEASE_BYTES ? `the objects would take ${ofLiterals()} bytes. ${TOO_LARGE}` : undefined,
    );
    const ofTokens = hcl`2 * length(base64gzip(${nonsensitive(hcl`jsonencode([${this.tokenList}, ${this.props.list}])`)}))`;
    const bytes = lazyLocal(this, "Bytes", () =>
      this.withTokens.length === 0 && this.props.list === undefined ? ofLiterals() : hcl`${ofLiterals()} + ${ofTokens}`,
    );
    precondition(
      this,
      this.release,
      hcl`${bytes} <= ${MAX_RELEASE_BYTES}`,
      `the objects would take ${bytes} bytes. ${TOO_LARGE}`,
    );
  }

  private adoptions(): Adoption[] {
    const { sibling } = this.props;
    const releases = Registry.of<ObjectRelease>(TerraformStack.of(this), "ObjectReleases").members;
    return [...this.entries].map(([identity, { key, query, object }]) => {
      // By label too, since a release's namespace is no part of a cluster-wide object's name.
      const declaring = releases.filter(({ entries, labels }) => entries.has(identity) || labels.has(object.label));
      return { key, query, holders: [...declaring.map(({ props }) => props), ...(sibling ? [sibling] : [])] };
    });
  }
}
