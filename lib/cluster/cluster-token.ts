import { DataAwsEksClusterAuth } from "@cdktf/provider-aws/lib/data-aws-eks-cluster-auth";
import { dependable, ref, Token } from "cdktf";
import { Block } from "../terraform/blocks";
import { EksConnectionBase } from "./connection-base";

/** A sign-in token for the cluster. It lasts 15 minutes, so it is minted only once the cluster is reachable. */
export function clusterToken(connection: EksConnectionBase, ephemeral: boolean): string {
  const { clusterName: name, awsProvider: provider, reachable } = connection;
  if (!ephemeral) {
    return new DataAwsEksClusterAuth(connection, "Token", { name, provider, dependsOn: [reachable] }).token;
  }
  const config = { name, provider: provider?.fqn, depends_on: [dependable(reachable)] };
  const block = new Block(connection, "Token", (id) => ({ ephemeral: { aws_eks_cluster_auth: { [id]: config } } }));
  return Token.asString(ref(`ephemeral.aws_eks_cluster_auth.${block.friendlyUniqueId}.token`));
}
