import { TerraformOutput, TerraformStack } from "cdktf";
import { DeployerPolicy } from "../../lib/iam";

/** Adds the stack's `DeployerPolicy` as an output, for `deployerPolicyOf`. */
export function outputDeployerPolicy(stack: TerraformStack): void {
  new TerraformOutput(stack, "deployer_policy", { value: new DeployerPolicy(stack, "DeployerPolicy").json });
}
