import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { IConstruct } from "constructs";
import { ArnParts } from "./environment";

const PERMISSION = "cdktf-eks-kit:deployer-permission";
const PATTERN = "cdktf-eks-kit:name-pattern";

/** AWS calls that Terraform makes to plan, apply and destroy a construct. */
export interface DeployerPermission {
  /** Each one in full, with no wildcard. */
  readonly actions: string[];
  /** A string is a whole ARN, or `*` for an action that takes no resource. Prefer names to attributes of resources. */
  readonly resources: (ArnParts | string)[];
  /** An IAM `Condition`. */
  readonly condition?: Record<string, Record<string, string | string[]>>;
  readonly awsProvider?: AwsProvider;
  /** Asked at synth, for a permission that a later change to the construct can make needless. */
  readonly isNeeded?: () => boolean;
}

/** Records a permission that deploying a construct takes, for `DeployerPolicy`. It adds nothing to the stack. */
export function declarePermission(scope: IConstruct, permission: DeployerPermission): void {
  scope.node.addMetadata(PERMISSION, permission);
}

/** Records a pattern that a token's value will match, for a `DeployerPolicy` that cannot refer to the token. */
export function declarePattern(scope: IConstruct, token: string, pattern: string): void {
  scope.node.addMetadata(PATTERN, [token, pattern]);
}

/** The permissions that were declared at or below a construct. */
export function declaredPermissions(root: IConstruct): DeployerPermission[] {
  return metadataBelow<DeployerPermission>(root, PERMISSION).filter(({ isNeeded }) => isNeeded?.() ?? true);
}

/** Those patterns, by token. */
export function declaredPatterns(root: IConstruct): Map<string, string> {
  return new Map(metadataBelow(root, PATTERN));
}

function metadataBelow<T>(root: IConstruct, type: string): T[] {
  return root.node
    .findAll()
    .flatMap((construct) => construct.node.metadata)
    .filter((entry) => entry.type === type)
    .map((entry) => entry.data as T);
}
