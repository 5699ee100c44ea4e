import { TeleportObjectOptions } from "./options";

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

/** A role's session options. Set others through `spec`. */
export interface TeleportRoleOptions {
  /**
   * How long a user's certificate lasts, such as `8h`.
   *
   * @default - Teleport's own default
   */
  readonly maxSessionTtl?: string;
}

export interface TeleportRoleProps extends TeleportObjectOptions {
  /**
   * What the role allows.
   *
   * @default - nothing
   */
  readonly allow?: TeleportRoleConditions;

  /**
   * What it denies, which wins over any role's `allow`.
   *
   * @default - nothing
   */
  readonly deny?: TeleportRoleConditions;

  /**
   * Session options.
   *
   * @default - Teleport's own defaults
   */
  readonly options?: TeleportRoleOptions;

  /**
   * The version of the role's format. To change it, give the role a new name too.
   *
   * @default TeleportRoleVersion.V8
   */
  readonly version?: TeleportRoleVersion;
}
