// Runs the example that EXAMPLE names, with the output deployer_policy in each stack that needs a permission.
import { App, TerraformStack } from "cdktf";
import { declaredPermissions } from "../../lib/iam/deployer-permissions";
import { outputDeployerPolicy } from "./policy-output";

const { synth } = App.prototype;
App.prototype.synth = function () {
  for (const stack of this.node.children.filter(TerraformStack.isStack)) {
    if (!stack.node.tryFindChild("deployer_policy") && declaredPermissions(stack).length > 0)
      outputDeployerPolicy(stack);
  }
  synth.call(this);
};

void import(`../../examples/${process.env.EXAMPLE}/main.ts`);
