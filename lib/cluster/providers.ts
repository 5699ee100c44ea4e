import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { TerraformStack } from "cdktf";
import { check, Rule } from "../terraform/checks";
import { hcl } from "../terraform/expression";
import { requireVersion } from "../terraform/required-version";
import { verbatim } from "../terraform/text";
import { clusterToken } from "./cluster-token";
import { EksConnectionBase } from "./connection-base";
import { EksConnectionOptions } from "./connection-props";

export interface ApiServer {
  readonly endpoint: string;
  readonly certificateAuthorityData: string;
}

export interface ClusterAddress extends ApiServer {
  readonly clusterName: string;
}

const ENDPOINT: Rule = {
  pattern: /^https:\/\/\S+$/,
  problem: `is not an API server's URL. Use the cluster's endpoint, which starts with "https://".`,
};

const BASE64: Rule = {
  pattern: /^[A-Za-z0-9+/\r\n]+=*\s*$/,
  problem: "is not base64. Pass the certificate as EKS reports it, without decoding it.",
};

/** Makes a connection's two providers, and ties its first gate to the API server. */
export function makeProviders(
  connection: EksConnectionBase,
  server: ApiServer,
  options: EksConnectionOptions,
): [KubernetesProvider, HelmProvider] {
  const host = verbatim(check(connection, "endpoint", server.endpoint, ENDPOINT));
  check(connection, "certificateAuthorityData", server.certificateAuthorityData, BASE64);
  connection.reachable.triggers = { endpoint: host };

  const ephemeral = options.ephemeralToken ?? true;
  requireVersion(connection, ephemeral);
  const config = {
    host,
    clusterCaCertificate: hcl`base64decode(${server.certificateAuthorityData})`,
    token: clusterToken(connection, ephemeral),
    proxyUrl: verbatim(options.proxyUrl),
  };
  const alias = options.defaultProviders
    ? undefined
    : `eks_${TerraformStack.of(connection).getLogicalId(connection.node)}`;
  return [
    new KubernetesProvider(connection, "Kubernetes", { alias, ...config }),
    new HelmProvider(connection, "Helm", { alias, kubernetes: config }),
  ];
}
