import type { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { checkConnection } from "../connection/connection-base";
import { IGNORE_DRIFT } from "../kubernetes/manifests/drift";
import { Manifests, ownManifests } from "../kubernetes/manifests/manifests";
import { DNS_SUBDOMAIN } from "../kubernetes/names";
import { fail } from "../terraform/errors";
import { isPlainMap } from "../terraform/escaping";
import { addDependencies, DependencyOptions } from "../terraform/ordering";
import { checkData } from "../terraform/plain-data";
import { registerUnique, singleton } from "../terraform/registry";
import { checkLiteral } from "../terraform/validation";
import { ITeleportOperator } from "./installation";

/** What every object of the operator takes. */
export interface TeleportObjectOptions extends DependencyOptions {
  /** The operator that carries it to Teleport. The object lands in its namespace. */
  readonly operator: ITeleportOperator;

  /** Its name in Teleport and in Kubernetes, so a DNS subdomain. */
  readonly name: string;

  /**
   * Fields in Teleport's own spelling, merged last.
   *
   * @default - only the typed fields
   */
  readonly spec?: Record<string, unknown>;
}

const PRESET_ROLES = ["access", "auditor", "editor"];

export interface TeleportObject {
  readonly operator: ITeleportOperator;
  readonly kind: string;
  readonly version: string;
  readonly name: string;
  readonly spec: Record<string, unknown>;
  readonly dependsOn?: ITerraformDependable[];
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
  { operator, kind, version, name, spec, dependsOn }: TeleportObject,
): Release {
  checkConnection(scope, operator.cluster);
  checkLiteral(scope, "name", name, DNS_SUBDOMAIN);
  const isRole = /^TeleportRole(V\d+)?$/.test(kind);
  if (isRole && PRESET_ROLES.includes(name)) {
    fail(
      scope,
      `name "${name}" is a preset role, which cannot be redefined. Choose another name, or give users the preset by its name.`,
    );
  }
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
  objects.addManifest({
    apiVersion: `resources.teleport.dev/${version}`,
    kind,
    metadata: { name, namespace: operator.namespace, ...(hasUnevenLabels(copy) && { labels: IGNORE_DRIFT }) },
    spec: copy,
  });
  addDependencies(objects.release, dependsOn);
  return objects.release;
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
      name: `teleport-${id.toLowerCase()}`,
      dependsOn: [after],
    }),
  );
}
