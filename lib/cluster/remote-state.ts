import { precondition } from "../terraform/checks";
import { hcl, revealed } from "../terraform/expression";
import { EksConnectionBase } from "./connection-base";
import { RemoteStateConnectionProps } from "./connection-props";
import { ClusterAddress } from "./providers";

/** Reads a cluster's address from another state. The default names are the outputs of terraform-aws-eks. */
export function remoteStateAddress(connection: EksConnectionBase, props: RemoteStateConnectionProps): ClusterAddress {
  const output = (prop: keyof RemoteStateConnectionProps & `${string}Output`, defaultName: string): string => {
    const name = props[prop] ?? defaultName;
    const value = revealed(hcl`try(coalesce(${props.remoteState.getString(name)}), "")`);
    const problem = `the remote state has no output "${name}". Apply the cluster's workspace with that output first, or name another in ${prop}.`;
    precondition(connection, connection.reachable, hcl`${value} != ""`, problem);
    return value;
  };
  return {
    clusterName: output("clusterNameOutput", "cluster_name"),
    endpoint: output("endpointOutput", "cluster_endpoint"),
    certificateAuthorityData: output("certificateAuthorityDataOutput", "cluster_certificate_authority_data"),
  };
}
