import { Token } from "cdktf";
import { mergeValues } from "../kubernetes/values";
import { InputError } from "../terraform/errors";
import { isPlainMap } from "../terraform/escaping";
import { TeleportRoleProps } from "./teleport-role";

/** The version of a role's format, which decides how it names Kubernetes resources. */
export enum TeleportRoleVersion {
  /** No `kubernetesResources`. */
  V5 = "V5",
  /** Singular kinds, such as `pod`. */
  V7 = "V7",
  /** Plural kinds, such as `pods`, with `apiGroup`. */
  V8 = "V8",
}

/** Kubernetes objects that a role reaches. */
export interface TeleportKubernetesResource {
  /** Singular in V7, plural in V8, or `*`. */
  readonly kind: string;

  /**
   * The API group, in V8 only. Any kind outside the core group needs it, and so does `*`.
   *
   * @default - the core group
   */
  readonly apiGroup?: string;

  /**
   * A namespace or a pattern. A namespaced kind needs it.
   *
   * @default - objects at cluster scope
   */
  readonly namespace?: string;

  /**
   * A name or a pattern.
   *
   * @default "*"
   */
  readonly name?: string;

  /**
   * Kubernetes verbs.
   *
   * @default - Teleport's own default
   */
  readonly verbs?: string[];
}

/** Teleport's own resources that a role reaches. */
export interface TeleportRule {
  /** Such as `session` or `event`. */
  readonly resources: string[];

  /** Such as `list` or `read`. */
  readonly verbs: string[];

  /**
   * A condition in Teleport's predicate language.
   *
   * @default - the rule always holds
   */
  readonly where?: string;
}

/** What a role allows or denies. A template such as `{{internal.logins}}` stays as written. */
export interface TeleportRoleConditions {
  /**
   * SSH logins.
   *
   * @default - none
   */
  readonly logins?: string[];

  /**
   * The labels of SSH nodes: the values that match, by key.
   *
   * @default - none
   */
  readonly nodeLabels?: Record<string, string[]>;

  /**
   * Groups to act as in Kubernetes.
   *
   * @default - none
   */
  readonly kubernetesGroups?: string[];

  /**
   * Users to act as in Kubernetes.
   *
   * @default - none
   */
  readonly kubernetesUsers?: string[];

  /**
   * The labels of Kubernetes clusters: the values that match, by key.
   *
   * @default - none
   */
  readonly kubernetesLabels?: Record<string, string[]>;

  /**
   * Kubernetes objects, from V7 on.
   *
   * @default - Teleport's own default
   */
  readonly kubernetesResources?: TeleportKubernetesResource[];

  /**
   * Teleport's own resources.
   *
   * @default - none
   */
  readonly rules?: TeleportRule[];
}

/** Every kind that a V7 role knows. V8 takes the plural of any resource instead. */
const V7_CLUSTER_KINDS = [
  "namespace",
  "kube_node",
  "persistentvolume",
  "clusterrole",
  "clusterrolebinding",
  "certificatesigningrequest",
];
const V7_NAMESPACED_KINDS = [
  ...["pod", "secret", "configmap", "service", "serviceaccount", "persistentvolumeclaim", "kube_role", "rolebinding"],
  ...["deployment", "replicaset", "statefulset", "daemonset", "cronjob", "job", "ingress"],
];
const V7_KINDS = [...V7_NAMESPACED_KINDS, ...V7_CLUSTER_KINDS];

/** The kinds of the core group, the only ones for which a V8 role names no group. */
const CORE_KINDS = [
  ...["pods", "secrets", "configmaps", "services", "serviceaccounts", "persistentvolumeclaims", "endpoints", "events"],
  ...["limitranges", "resourcequotas", "replicationcontrollers", "podtemplates", "bindings"],
  ...["namespaces", "nodes", "persistentvolumes", "componentstatuses"],
];

/** A role's `spec` in Teleport's spelling, with no field that its version lacks. */
export function roleSpec(
  { allow, deny, options, spec }: TeleportRoleProps,
  version: TeleportRoleVersion,
): Record<string, unknown> {
  const typed = {
    allow: allow && conditions(allow),
    deny: deny && conditions(deny),
    options: options && { max_session_ttl: options.maxSessionTtl },
  };
  const merged = mergeValues(typed, spec);
  for (const side of ["allow", "deny"]) {
    const resources = isPlainMap(merged[side]) ? merged[side].kubernetes_resources : undefined;
    if (resources !== undefined) checkResources(`${side}.kubernetesResources`, resources, version);
  }
  return merged;
}

function conditions(given: TeleportRoleConditions): Record<string, unknown> {
  return {
    logins: given.logins,
    node_labels: given.nodeLabels,
    kubernetes_groups: given.kubernetesGroups,
    kubernetes_users: given.kubernetesUsers,
    kubernetes_labels: given.kubernetesLabels,
    kubernetes_resources: given.kubernetesResources?.map(({ apiGroup, name = "*", ...rest }) => ({
      ...rest,
      name,
      api_group: apiGroup,
    })),
    rules: given.rules,
  };
}

function checkResources(prop: string, resources: unknown, version: TeleportRoleVersion): void {
  if (version === TeleportRoleVersion.V5) throw new InputError(`${prop} is not in a V5 role. Use version V7 or V8.`);
  if (!Array.isArray(resources)) return;
  resources.forEach((resource, index) => {
    const problem = isPlainMap(resource) && problemWith(resource, version);
    if (problem) throw new InputError(`${prop}[${index}].${problem}`);
  });
}

/** Teleport would report these only in the object's status, and leave the earlier role in force. */
function problemWith(resource: Record<string, unknown>, version: TeleportRoleVersion): string | undefined {
  const { api_group: apiGroup, namespace } = resource;
  const kind = String(resource.kind);
  const isV7 = version === TeleportRoleVersion.V7;
  if (isV7 && apiGroup !== undefined) return "apiGroup is not in a V7 role. Remove it, or use version V8.";
  if (Token.isUnresolved(kind)) return undefined;

  if (isV7 && kind !== "*" && !V7_KINDS.includes(kind)) {
    return `kind "${kind}" is not a kind of a V7 role. Use one of ${V7_KINDS.join(", ")}, or version V8.`;
  }
  if (!isV7 && V7_KINDS.includes(kind)) {
    return `kind "${kind}" is V7's spelling. Use the resource's plural, as in "pods", or version V7.`;
  }
  if (!isV7 && !apiGroup && !CORE_KINDS.includes(kind)) {
    return `apiGroup is missing, and "${kind}" is not in the core group. Set it, as in "apps" or "*".`;
  }
  const isNamespaced = isV7 ? !V7_CLUSTER_KINDS.includes(kind) : V7_NAMESPACED_KINDS.includes(kind.replace(/s$/, ""));
  return isNamespaced && !namespace
    ? `namespace is missing, and "${kind}" needs one. Set it, or "*" for all.`
    : undefined;
}
