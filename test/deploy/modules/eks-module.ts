import * as path from "node:path";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformAsset, TerraformHclModule, TerraformStack } from "cdktf";
import { EksConnection, EksConnectionOptions } from "../../../lib/connection";
import { REGION } from "../../sandbox";

/** A cluster made by the stand-in module, and the connection that the manual shows for it. */
export function clusterFromModule(stack: TerraformStack, variables: Record<string, unknown>) {
  new AwsProvider(stack, "Aws", { region: REGION });
  const source = `./${new TerraformAsset(stack, "Module", { path: path.join(__dirname, "eks") }).path}`;
  const eks = new TerraformHclModule(stack, "eks", { source, variables, skipAssetCreationFromLocalModules: true });
  const connect = (options: EksConnectionOptions = {}) =>
    new EksConnection(stack, "Cluster", {
      clusterName: eks.getString("cluster_name"),
      endpoint: eks.getString("cluster_endpoint"),
      certificateAuthorityData: eks.getString("cluster_certificate_authority_data"),
      dependsOn: [eks],
      ...options,
    });
  return { eks, connect };
}
