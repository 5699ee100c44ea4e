/** One statement of a role's inline policy. */
export interface PolicyStatement {
  /** Such as `s3:GetObject`. */
  readonly actions: string[];

  /** ARNs. A policy variable such as `${aws:PrincipalTag/team}` stays as written. */
  readonly resources: string[];

  /**
   * An IAM `Condition`: values by key, by operator.
   *
   * @default - the statement always holds
   */
  readonly conditions?: Record<string, Record<string, string[]>>;

  /**
   * Denies the actions.
   *
   * @default false - it allows them
   */
  readonly deny?: boolean;
}

/** How an IAM role that a construct makes is named and capped. */
export interface RoleSettings {
  /**
   * The role's name.
   *
   * @default - a generated one
   */
  readonly roleName?: string;

  /**
   * The role's IAM path, such as `/workloads/`. Changing it replaces the role.
   *
   * @default "/"
   */
  readonly path?: string;

  /**
   * AWS tags on the role.
   *
   * @default - only the provider's default tags
   */
  readonly tags?: Record<string, string>;

  /**
   * The ARN of a policy that caps the role's permissions. A `DeployerPolicy` cannot leave it out, change it or remove it.
   *
   * @default - none
   */
  readonly permissionsBoundary?: string;
}

/** The IAM role that a construct makes, and what it may do. */
export interface RoleOptions extends RoleSettings {
  /**
   * Managed policies to attach, each under a fixed id that names the attachment.
   *
   * @default - none
   */
  readonly policyArns?: Record<string, string>;

  /**
   * Statements for an inline policy.
   *
   * @default - none
   */
  readonly statements?: PolicyStatement[];

  /**
   * Whole IAM policies in JSON, such as a vendor's, each under a fixed id. Each becomes an inline policy, with its variables intact.
   *
   * @default - none
   */
  readonly policyDocuments?: Record<string, string>;
}
