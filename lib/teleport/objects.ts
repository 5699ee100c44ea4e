import type { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { requireOneStack } from "../connection/one-cluster";
import { IGNORE_DRIFT } from "../kubernetes/manifests/drift";
import { Manifests, ownManifests } from "../kubernetes/manifests/manifests";
import { DNS_SUBDOMAIN, LABEL_VALUE, METADATA_KEY } from "../kubernetes/names";
import { findCycle } from "../terraform/cycles";
import { addSynthCheck, fail } from "../terraform/errors";
import { isPlainMap } from "../terraform/escaping";
import { addDependencies, DependencyOptions } from "../terraform/ordering";
import { checkData } from "../terraform/plain-data";
import { registerUnique, singleton } from "../terraform/registry";
import { checkLiteral, requireLiteralCollections } from "../terraform/validation";
import { warnOfUnknownFields } from "./fields";
import { ITeleportOperator } from "./installation";
import { checkNotReserved } from "./reserved-names";
import { checkRole } from "./role-checks";

/** Options that Teleport roles, users and other resources share. */
export interface TeleportObjectOptions extends DependencyOptions {
  /** The operator that syncs the object to Teleport. The object is created in the operator's namespace. */
  readonly operator: ITeleportOperator;

  /** The object's name in both Teleport and Kubernetes. It must be a valid DNS subdomain. */
  readonly name: string;

  /**
   * Raw `spec` fields, with Teleport's snake_case names. They override the fields that the other props set.
   *
   * @default - only the fields that the other props set
   */
  readonly spec?: Record<string, unknown>;

  /**
   * Kubernetes labels, which the operator copies to the object in Teleport.
   *
   * @default - no labels of your own
   */
  readonly labels?: Record<string, string>;

  /**
   * Kubernetes annotations, such as `teleport.dev/keep`.
   *
   * @default - no annotations of your own
   */
  readonly annotations?: Record<string, string>;
}

export interface TeleportObject extends TeleportObjectOptions {
  readonly kind: string;
  readonly version: string;
  readonly spec: Record<string, unknown>;
}

/** What this library's operators know beyond `ITeleportOperator`. */
export interface OperatorTraits {
  /** Teleport runs elsewhere, and perhaps not from its chart. */
  readonly _isAlone?: boolean;
  /** A suffix for the release names, in a workspace that shares the operator with others. */
  readonly _releaseSuffix?: string;
}

/**
 * The one release of an operator's roles, which exists even when it is empty.
 *
 * A role that a user holds cannot be deleted. With a release for each role, Terraform would uninstall
 * it before it updates the user, and wait forever. An upgrade does not wait for what it deletes.
 */
export function rolesOf(operator: ITeleportOperator): Manifests {
  return releaseOf(operator, "Roles", operator);
}

/** Puts an object into its operator's release for roles, users or the rest. The last two wait for the roles. */
export function addObject(
  scope: Construct,
  { operator, kind, version, name, spec, labels, annotations, dependsOn }: TeleportObject,
): Release {
  requireOneStack(scope, { prop: "operator", construct: operator }, "TeleportOperator");
  checkLiteral(scope, "name", name, DNS_SUBDOMAIN);
  const [, family, formatVersion = "5"] = /^(.*?)(?:V(\d+))?$/.exec(kind)!;
  const isRole = family === "TeleportRole";
  checkNotReserved(scope, family, name, (operator as OperatorTraits)._isAlone ?? false);
  registerUnique(scope, operator, `the ${isRole ? "role" : kind} "${name}"`, "Give one of them another name.");

  const objects = isRole
    ? rolesOf(operator)
    : releaseOf(operator, kind === "TeleportUser" ? "Users" : "Resources", rolesOf(operator));
  const later = ["Users", "Resources"].map((id) => (operator.node.tryFindChild(id) as Manifests | undefined)?.fqn);
  if (isRole && dependsOn?.some(({ fqn }) => later.includes(fqn))) {
    fail(
      scope,
      "dependsOn names a user or another resource of the operator, but those wait for every role. Remove it.",
    );
  }
  const copy = checkData(scope, "spec", spec);
  if (isRole) checkRole(scope, copy, Number(formatVersion));
  warnOfUnknownFields(scope, family, copy);
  checkMetadata(scope, labels, annotations);
  const metadata = {
    name,
    namespace: operator.namespace,
    labels: hasUnevenLabels(copy) ? { ...labels, ...IGNORE_DRIFT } : labels,
    annotations,
  };
  objects.addManifest({ apiVersion: `resources.teleport.dev/${version}`, kind, metadata, spec: copy });
  addDependencies(objects.release, dependsOn);
  if (dependsOn?.length)
    singleton(objects, "CycleCheck", (parent, id) => refuseCycle(new Construct(parent, id), objects.release));
  return objects.release;
}

/** Objects of one sort share a release, so their dependencies can form a cycle that the code does not show. */
function refuseCycle(scope: Construct, release: Release): Construct {
  addSynthCheck(scope, () => {
    const cycle = findCycle(release)?.join(" -> ");
    const cause = "An operator's roles share one release, its users another, and its other objects a third.";
    return (
      cycle &&
      `dependsOn makes a cycle: ${cycle}. ${cause} Remove one dependsOn: the operator retries an object until what it needs exists.`
    );
  });
  return scope;
}

function checkMetadata(
  scope: Construct,
  labels: Record<string, string> = {},
  annotations: Record<string, string> = {},
): void {
  requireLiteralCollections(scope, { labels, annotations });
  for (const key of Object.keys({ ...labels, ...annotations }))
    checkLiteral(scope, "the label or annotation", key, METADATA_KEY);
  for (const [key, value] of Object.entries(labels)) checkLiteral(scope, `labels.${key}`, value, LABEL_VALUE);
}

/**
 * Teleport's CRDs give a label's values no type. The Kubernetes provider fails to read a map of such values,
 * unless they are all strings or all lists of one length.
 */
function hasUnevenLabels(value: unknown): boolean {
  if (typeof value !== "object" || Token.isUnresolved(value)) return false;
  return Object.entries(value ?? {}).some(([key, item]) =>
    /labels$|^match$/.test(key) ? isUneven(item) : hasUnevenLabels(item),
  );
}

function isUneven(labels: unknown): boolean {
  if (Token.isUnresolved(labels)) return true;
  const values = isPlainMap(labels) ? Object.values(labels).filter((values) => values !== undefined) : [];
  const shapes = new Set(values.map((item) => (Array.isArray(item) ? item.length : typeof item)));
  return values.length > 1 && (shapes.size > 1 || values.some(Token.isUnresolved));
}

function releaseOf(operator: ITeleportOperator, id: string, after: ITerraformDependable): Manifests {
  const { cluster, namespace } = operator;
  return singleton(operator, id, (scope) =>
    ownManifests(scope, id, {
      cluster,
      namespace,
      name: `teleport-${id.toLowerCase()}${(operator as OperatorTraits)._releaseSuffix ?? ""}`,
      dependsOn: [after],
    }),
  );
}
