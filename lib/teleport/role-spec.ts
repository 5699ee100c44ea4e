import { IConstruct } from "constructs";
import { mergeValues } from "../kubernetes/values";
import { checkKeys, checkLimitProps } from "../terraform/unknown-keys";
import { requireLiteralCollections } from "../terraform/validation";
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
   * Kubernetes verbs such as `get` and `list`, `exec` and `portforward`, or `*` alone.
   *
   * @default - every verb in `deny`. In `allow` none, so that the entry grants nothing.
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

const CONDITION_KEYS = [
  "logins",
  "nodeLabels",
  "kubernetesGroups",
  "kubernetesUsers",
  "kubernetesLabels",
  "kubernetesResources",
  "rules",
];

/** Whatever a deny leaves out stays allowed. An allow without `kubernetesResources` reaches every object. */
const LIMITS = {
  allow: { kubernetesResources: [] },
  deny: Object.fromEntries(CONDITION_KEYS.map((key) => [key, []])),
};

/** A role's `spec` in Teleport's spelling. */
export function roleSpec(
  scope: IConstruct,
  { allow, deny, options, spec }: TeleportRoleProps,
): Record<string, unknown> {
  checkKeys(scope, "options", options, ["maxSessionTtl"], { maxSessionTtl: [] });
  const typed = {
    allow: allow && conditions(scope, "allow", allow),
    deny: deny && conditions(scope, "deny", deny),
    options: options && { max_session_ttl: options.maxSessionTtl },
  };
  return mergeValues(typed, spec);
}

function conditions(
  scope: IConstruct,
  side: keyof typeof LIMITS,
  given: TeleportRoleConditions,
): Record<string, unknown> {
  const { kubernetesResources, rules } = given;
  checkKeys(scope, side, given, CONDITION_KEYS, LIMITS[side]);
  requireLiteralCollections(scope, { [`${side}.kubernetesResources`]: kubernetesResources });
  // These keys reach Teleport as they are, so only a lost limit is checked here.
  if (side === "allow") {
    kubernetesResources?.forEach((resource, index) =>
      checkLimitProps(scope, resource, { name: ["resourceNames"] }, `allow.kubernetesResources[${index}].`),
    );
    if (Array.isArray(rules))
      rules.forEach((rule, index) =>
        checkLimitProps(scope, rule, { where: ["conditions", "filter"] }, `allow.rules[${index}].`),
      );
  }
  return {
    logins: given.logins,
    node_labels: given.nodeLabels,
    kubernetes_groups: given.kubernetesGroups,
    kubernetes_users: given.kubernetesUsers,
    kubernetes_labels: given.kubernetesLabels,
    kubernetes_resources: kubernetesResources?.map(({ apiGroup, name = "*", ...rest }) => ({
      ...rest,
      name,
      api_group: apiGroup,
    })),
    rules,
  };
}
