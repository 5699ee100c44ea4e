import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { IConstruct } from "constructs";
import { ArnParts } from "./environment";

const METADATA_TYPE = "cdktf-eks-kit:deployer-need";

/** AWS calls that Terraform makes to plan, apply and destroy a construct. */
export interface DeployerNeed {
  /** Each one in full, with no wildcard. */
  readonly actions: string[];
  /** A string is a whole ARN, or `*` for an action that takes no resource. Prefer names to attributes of resources. */
  readonly resources: (ArnParts | string)[];
  /** An IAM `Condition`. */
  readonly condition?: Record<string, Record<string, string | string[]>>;
  readonly awsProvider?: AwsProvider;
}

/** Records what a construct needs, for `DeployerPolicy`. It adds nothing to the stack. */
export function declareNeed(scope: IConstruct, need: DeployerNeed): void {
  scope.node.addMetadata(METADATA_TYPE, need);
}

/** All that was declared at or below a construct. */
export function declaredNeeds(root: IConstruct): DeployerNeed[] {
  return root.node
    .findAll()
    .flatMap((construct) => construct.node.metadata)
    .filter((entry) => entry.type === METADATA_TYPE)
    .map((entry) => entry.data as DeployerNeed);
}
