import type { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import type { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { TerraformRemoteState } from "cdktf";
import { AwsOptions } from "../iam/options";

/** How a connection sets up its providers. */
export interface EksConnectionOptions extends AwsOptions {
  /**
   * Makes the Kubernetes and Helm providers the stack's default ones.
   *
   * Do not combine it with `dependsOn` on a module that uses the default Kubernetes provider: that is a cycle.
   *
   * @default false - the providers are aliased
   */
  readonly defaultProviders?: boolean;

  /**
   * An HTTP or SOCKS5 proxy to reach the API server through.
   *
   * @default - a direct connection
   */
  readonly proxyUrl?: string;

  /**
   * Keeps the sign-in token out of the plan and the state. It needs Terraform 1.10 or OpenTofu 1.11.
   *
   * With `false` the token is stored, and a saved plan must be applied within 15 minutes.
   *
   * @default true
   */
  readonly ephemeralToken?: boolean;
}

export interface EksConnectionProps extends EksConnectionOptions {
  /** The cluster's name in EKS. */
  readonly clusterName: string;

  /**
   * The API server's URL. Give it, with `certificateAuthorityData`, when this stack creates the cluster.
   *
   * @default - looked up in EKS during the plan
   */
  readonly endpoint?: string;

  /**
   * The cluster's CA certificate in base64, as EKS reports it.
   *
   * @default - looked up in EKS during the plan
   */
  readonly certificateAuthorityData?: string;
}

export interface ProvidersConnectionProps extends AwsOptions {
  /** A provider that is already set up for the cluster. */
  readonly kubernetesProvider: KubernetesProvider;

  /** A provider that is set up for the same cluster. */
  readonly helmProvider: HelmProvider;

  /**
   * The cluster's name in EKS.
   *
   * @default - constructs that call the EKS API refuse this connection
   */
  readonly clusterName?: string;
}

export interface RemoteStateConnectionProps extends EksConnectionOptions {
  /** The state of the workspace that made the cluster. */
  readonly remoteState: TerraformRemoteState;

  /**
   * The output that holds the cluster's name.
   *
   * @default "cluster_name"
   */
  readonly clusterNameOutput?: string;

  /**
   * The output that holds the API server's URL.
   *
   * @default "cluster_endpoint"
   */
  readonly endpointOutput?: string;

  /**
   * The output that holds the CA certificate in base64.
   *
   * @default "cluster_certificate_authority_data"
   */
  readonly certificateAuthorityDataOutput?: string;
}

export interface KubeconfigConnectionProps extends EksConnectionOptions {
  /** The text of a kubeconfig, not its path. It may be a token, and sensitive. Its `exec` command is never run. */
  readonly kubeconfig: string;

  /**
   * The context to read.
   *
   * @default - `current-context`, or the only context
   */
  readonly context?: string;

  /**
   * The cluster's name in EKS.
   *
   * @default - the name in the arguments of the `exec` command
   */
  readonly clusterName?: string;
}
