import { DataAwsEksCluster } from "@cdktf/provider-aws/lib/data-aws-eks-cluster";
import { ITerraformDependable } from "cdktf";
import { declarePermission } from "../iam/deployer-permissions";
import { local } from "../terraform/expression";
import { singleton } from "../terraform/registry";
import { IEksConnection } from "./connection-base";

/** What EKS says about a cluster, asked once for a connection. By default it waits until the cluster exists. */
export function describeCluster(
  cluster: IEksConnection,
  dependsOn: ITerraformDependable[] = [cluster.reachable],
): DataAwsEksCluster {
  return singleton(cluster, "Description", (scope, id) => {
    const { clusterName, awsProvider } = cluster;
    declarePermission(scope, {
      actions: ["eks:DescribeCluster"],
      resources: [{ service: "eks", resource: `cluster/${clusterName}` }],
      awsProvider,
    });
    // A direct reference to a resource would defer the read whenever that resource changes.
    const name = local(scope, "ClusterName", clusterName);
    return new DataAwsEksCluster(scope, id, { name, provider: awsProvider, dependsOn });
  });
}
