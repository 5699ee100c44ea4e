import { DataAwsEksCluster } from "@cdktf/provider-aws/lib/data-aws-eks-cluster";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { declareNeed } from "../iam/deployer-needs";
import { local } from "../terraform/expression";
import { IEksConnection } from "./connection-base";

/** Asks EKS about a cluster. Pass `cluster.reachable` in `dependsOn` if the stack may be creating it. */
export function describeCluster(
  scope: Construct,
  cluster: IEksConnection,
  dependsOn?: ITerraformDependable[],
): DataAwsEksCluster {
  const { clusterName, awsProvider } = cluster;
  declareNeed(scope, {
    actions: ["eks:DescribeCluster"],
    resources: [{ service: "eks", resource: `cluster/${clusterName}` }],
    awsProvider,
  });
  // A direct reference to a resource would defer the read whenever that resource changes.
  const name = local(scope, "ClusterName", clusterName);
  return new DataAwsEksCluster(scope, "Description", { name, provider: awsProvider, dependsOn });
}
