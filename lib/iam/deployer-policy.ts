import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { fail } from "../terraform/errors";
import { splitAtTokens } from "../terraform/text";
import { declaredNeeds, DeployerNeed } from "./deployer-needs";
import { ArnParts, AwsEnvironment, formatArn } from "./environment";
import { policyDocument, Statement } from "./policy-document";

export interface DeployerPolicyProps {
  /**
   * The stack to cover, so that an earlier stack can make the role that deploys it.
   *
   * A name that is a token in that stack is not known here, and becomes `*`.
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
    const known = stack === TerraformStack.of(this) ? (text: string): string => text : withoutTokens;
    const { partition, region, accountId } = AwsEnvironment.of(this, props.awsProvider);
    const arnOf = (target: ArnParts | string): string =>
      typeof target === "string"
        ? known(target)
        : formatArn(
            { partition, region, accountId },
            {
              service: target.service,
              resource: known(target.resource),
              account: target.account && known(target.account),
            },
          );

    this.json = policyDocument(() => {
      const needs = declaredNeeds(stack).filter((need) => need.awsProvider?.alias === props.awsProvider?.alias);
      if (needs.length === 0) {
        fail(
          this,
          `no construct of this library in stack "${stack.node.id}" calls AWS through this provider, and IAM refuses an empty policy. Set stack or awsProvider, or remove the policy.`,
        );
      }
      return toStatements(needs, arnOf, known);
    });
  }
}

function withoutTokens(text: string): string {
  return splitAtTokens(text)
    .map((part, index) => (index % 2 === 0 ? part : "*"))
    .join("");
}

/** Needs with the same actions share a statement, since IAM caps a policy's size. */
function toStatements(
  needs: DeployerNeed[],
  arnOf: (target: ArnParts | string) => string,
  known: (text: string) => string,
): Statement[] {
  const groups = new Map<string, { Action: string[]; Condition?: unknown; arns: Set<string> }>();
  for (const need of needs) {
    const Action = [...new Set(need.actions)].sort();
    const Condition: unknown = need.condition && JSON.parse(known(JSON.stringify(need.condition)));
    const key = JSON.stringify([Action, Condition]);
    const group = groups.get(key) ?? { Action, Condition, arns: new Set<string>() };
    groups.set(key, group);
    for (const target of need.resources) group.arns.add(arnOf(target));
  }
  return [...groups.values()].map(({ arns, ...rest }) => ({ Effect: "Allow", ...rest, Resource: [...arns].sort() }));
}
