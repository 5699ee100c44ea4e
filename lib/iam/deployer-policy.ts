import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { fail } from "../terraform/errors";
import { splitAtTokens } from "../terraform/escaping";
import { declaredPatterns, declaredPermissions, DeployerPermission } from "./deployer-permissions";
import { ArnParts, AwsEnvironment, formatArn } from "./environment";
import { policyDocument, Statement } from "./policy-document";

/** On every role, any one of these makes the deployer an admin. */
const ESCALATING_ACTIONS = ["iam:AttachRolePolicy", "iam:PassRole", "iam:PutRolePolicy", "iam:UpdateAssumeRolePolicy"];

export interface DeployerPolicyProps {
  /**
   * The stack to cover, so that an earlier stack can make the role that deploys it.
   *
   * A name that is a token in that stack is not known here, and becomes `*`. For an IAM role that is refused.
   *
   * @default - the stack that holds the policy
   */
  readonly stack?: TerraformStack;

  /**
   * Covers the constructs whose provider has the same alias. Each provider is an identity of its own.
   *
   * @default - the stack's default AWS provider
   */
  readonly awsProvider?: AwsProvider;
}

/** The least IAM policy that can plan, apply and destroy this library's constructs in a stack. */
export class DeployerPolicy extends Construct {
  /** The policy document. It includes constructs that are declared later. */
  public readonly json: string;

  constructor(scope: Construct, id: string, props: DeployerPolicyProps = {}) {
    super(scope, id);
    const stack = props.stack ?? TerraformStack.of(this);
    const { partition, region, accountId } = AwsEnvironment.of(this, props.awsProvider);

    this.json = policyDocument(() => {
      let permissions = declaredPermissions(stack).filter(
        (permission) => permission.awsProvider?.alias === props.awsProvider?.alias,
      );
      if (permissions.length === 0) {
        fail(
          this,
          `no construct of this library in stack "${stack.node.id}" calls AWS through this provider, and IAM refuses an empty policy. Set stack or awsProvider, or remove the policy.`,
        );
      }
      if (stack !== TerraformStack.of(this)) permissions = this.withoutTokensOf(stack, permissions);
      return toStatements(permissions, (target) => formatArn({ partition, region, accountId }, target));
    });
  }

  private withoutTokensOf(stack: TerraformStack, permissions: DeployerPermission[]): DeployerPermission[] {
    const patterns = declaredPatterns(stack);
    const widen = (text: string): string =>
      splitAtTokens(text)
        .map((part, index) => (index % 2 === 0 ? part : widen(patterns.get(part) ?? "*")))
        .join("");

    return permissions.map(({ awsProvider: _, ...given }) => {
      const permission: DeployerPermission = JSON.parse(widen(JSON.stringify(given)));
      const isAnyRole = (target: ArnParts | string): boolean =>
        /^(.*role\/)?\*$/.test(typeof target === "string" ? target : target.resource);
      if (
        permission.actions.some((action) => ESCALATING_ACTIONS.includes(action)) &&
        permission.resources.some(isAnyRole)
      ) {
        fail(
          this,
          `a role's name in stack "${stack.node.id}" is a token, so ${permission.actions.join(", ")} would be allowed on every role, the deployer's own included. Write the name out.`,
        );
      }
      return permission;
    });
  }
}

/** Permissions with the same actions share a statement, since IAM caps a policy's size. */
function toStatements(permissions: DeployerPermission[], format: (parts: ArnParts) => string): Statement[] {
  const groups = new Map<string, { Action: string[]; Condition?: unknown; arns: Set<string> }>();
  for (const { actions, resources, condition: Condition } of permissions) {
    const Action = [...new Set(actions)].sort();
    const key = JSON.stringify([Action, Condition]);
    const group = groups.get(key) ?? { Action, Condition, arns: new Set<string>() };
    groups.set(key, group);
    for (const target of resources) group.arns.add(typeof target === "string" ? target : format(target));
  }
  return [...groups.values()].map(({ arns, ...rest }) => ({ Effect: "Allow", ...rest, Resource: [...arns].sort() }));
}
