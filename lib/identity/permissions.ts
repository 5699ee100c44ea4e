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

/** The IAM role that a construct makes, and what it may do. */
export interface RoleOptions {
  /**
   * The role's name.
   *
   * @default - a generated one
   */
  readonly roleName?: string;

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
   * The ARN of a policy that caps the role's permissions.
   *
   * @default - none
   */
  readonly permissionsBoundary?: string;
}
