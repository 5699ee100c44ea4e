import { TerraformModule, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { removeFromModuleState } from "../terraform/blocks";
import { fail } from "../terraform/errors";
import { registerUnique } from "../terraform/registry";

/** The types with which terraform-aws-eks v17 to v19, and the aws-auth submodule of v20, manage aws-auth. */
const RESOURCE_TYPES = { ConfigMap: "kubernetes_config_map", ConfigMapData: "kubernetes_config_map_v1_data" };

/** Takes the module's aws-auth resources out of the state, so that turning them off deletes nothing. */
export function takeOverFromModule(map: Construct, eks: TerraformModule): void {
  if (!(eks instanceof TerraformModule) || TerraformStack.of(eks) !== TerraformStack.of(map)) {
    fail(map, "takeOverFrom is not a module of this stack. Pass the TerraformModule of terraform-aws-eks.");
  }
  registerUnique(map, TerraformStack.of(map), `the takeover from ${eks.node.path}`, "Set takeOverFrom on one map.");
  const scope = new Construct(map, "TakeOver");
  for (const [id, type] of Object.entries(RESOURCE_TYPES)) {
    removeFromModuleState(scope, id, type, `module.${eks.friendlyUniqueId}.${type}.aws_auth[0]`);
  }
}
