import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import type { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { IamRolePolicyAttachment } from "@cdktf/provider-aws/lib/iam-role-policy-attachment";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { childIdFor } from "../terraform/child-id";
import { fail } from "../terraform/errors";
import { escapeTemplates } from "../terraform/escaping";
import { Readiness } from "../terraform/ordering";
import { singleton } from "../terraform/registry";
import { checkLiteral, requireLiteralCollections, Rule } from "../terraform/validation";
import { declarePattern, declarePermission, DeployerPermission } from "./deployer-permissions";
import { AwsOptions } from "./environment";
import { inlinePolicy } from "./inline-policy";
import { ROLE_NAME } from "./names";
import { policyDocument, Statement } from "./policy-document";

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

const POLICY_ARN: Rule = {
  pattern: /^arn:aws[a-z-]*:iam::(aws|\d{12}):policy\/\S+$/,
  problem: `is not a policy's ARN. Use the form "arn:aws:iam::aws:policy/Name".`,
};

const ACTION: Rule = {
  pattern: /^(\*|[\w-]+:[\w*?]+)$/,
  problem: 'is not an IAM action. Use the form "s3:GetObject".',
};

const ROLE_ACTIONS = [
  "iam:CreateRole",
  "iam:DeleteRole",
  "iam:GetRole",
  "iam:UpdateAssumeRolePolicy",
  // The provider looks at these when it reads or deletes a role.
  "iam:GetRolePolicy",
  "iam:ListAttachedRolePolicies",
  "iam:ListInstanceProfilesForRole",
  "iam:ListRolePolicies",
  // For the provider's default tags.
  "iam:TagRole",
  "iam:UntagRole",
];

export interface RoleProps extends RoleOptions, Pick<AwsOptions, "awsProvider"> {
  readonly trust: Statement;
  /** Is given the role and each of its policies. */
  readonly readiness: Readiness;
  /** Goes into a generated name, unless it is a token. */
  readonly label: string;
}

/**
 * An IAM role and its policies, made as children of the construct that errors should name.
 *
 * It waits for nothing in the cluster, so that an `EksAuthMap` can map it without a cycle.
 */
export class Role {
  public readonly resource: IamRole;
  public readonly name: string;

  private readonly statements: Statement[] = [];
  private readonly namePattern: string;

  constructor(
    private readonly scope: Construct,
    private readonly props: RoleProps,
  ) {
    const { roleName, label, permissionsBoundary } = props;
    // The provider adds 26 characters, and IAM allows 64.
    const prefix = Token.isUnresolved(label) ? "eks-pod-" : `eks-${label.slice(0, 33)}-`;
    this.namePattern = roleName ?? `${prefix}*`;
    this.resource = new IamRole(scope, "Role", {
      provider: props.awsProvider,
      ...(roleName === undefined
        ? { namePrefix: prefix }
        : { name: checkLiteral(scope, "roleName", roleName, ROLE_NAME) }),
      assumeRolePolicy: policyDocument([{ Effect: "Allow", ...props.trust }]),
      permissionsBoundary:
        permissionsBoundary &&
        escapeTemplates(checkLiteral(scope, "permissionsBoundary", permissionsBoundary, POLICY_ARN)),
    });
    this.name = this.resource.name;
    declarePattern(scope, this.name, this.namePattern);
    props.readiness.include(this.resource);
    this.declarePermission(ROLE_ACTIONS);
    if (permissionsBoundary) this.declarePermission(["iam:PutRolePermissionsBoundary"]);

    requireLiteralCollections(scope, { policyArns: props.policyArns, statements: props.statements });
    for (const [id, arn] of Object.entries(props.policyArns ?? {})) this.attachPolicy(id, arn);
    for (const statement of props.statements ?? []) this.addStatement(statement);
  }

  public attachPolicy(id: string, policyArn: string): void {
    const { scope } = this;
    const attachment = new IamRolePolicyAttachment(scope, childIdFor(scope, "attachPolicy", id, "Attach-"), {
      provider: this.props.awsProvider,
      role: this.resource.name,
      policyArn: escapeTemplates(checkLiteral(scope, `policyArns.${id}`, policyArn, POLICY_ARN)),
    });
    this.props.readiness.include(attachment);
    this.declarePermission(["iam:AttachRolePolicy", "iam:DetachRolePolicy"], {
      ArnLike: { "iam:PolicyARN": policyArn },
    });
  }

  public addStatement({ actions, resources, conditions, deny }: PolicyStatement): void {
    const prop = `statements[${this.statements.length}]`;
    if (!actions?.length || !resources?.length)
      fail(this.scope, `${prop} has no actions or no resources. Give at least one of each.`);
    if (!Token.isUnresolved(actions))
      actions.forEach((action, index) => checkLiteral(this.scope, `${prop}.actions[${index}]`, action, ACTION));
    this.statements.push({
      Effect: deny ? "Deny" : "Allow",
      Action: actions,
      Resource: resources,
      Condition: conditions,
    });
    singleton(this.scope, "Policy", (scope, id) =>
      this.props.readiness.include(this.addInlinePolicy(scope, id, () => this.statements)),
    );
  }

  /** Gives the role an inline policy, which may belong to another construct. */
  public addInlinePolicy(scope: Construct, id: string, statements: () => Statement[]): IamRolePolicy {
    this.declarePermission(["iam:DeleteRolePolicy", "iam:PutRolePolicy"]);
    const { awsProvider } = this.props;
    return inlinePolicy(scope, id, { awsProvider, roleName: this.resource.name, namePrefix: "eks-", statements });
  }

  /** Records what the deployer does to this role. */
  public declarePermission(actions: string[], condition?: DeployerPermission["condition"]): void {
    const resources = [{ service: "iam", resource: `role/${this.namePattern}` }];
    declarePermission(this.scope, { actions, resources, condition, awsProvider: this.props.awsProvider });
  }
}
