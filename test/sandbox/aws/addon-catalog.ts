import { Json } from "../support/http";

export interface CatalogEntry {
  /** The JSON type of each configuration key. EKS refuses any other key. */
  readonly schema: Record<string, string>;
  /** The one that may have a role. */
  readonly serviceAccount?: string;
  /** What the add-on writes to kube-system. Its workloads are left out. */
  readonly configMap?: (configuration: Json) => { name: string; data: Record<string, string> };
}

const COREFILE = ".:53 {\n    ready\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n    reload\n}\n";

export const CATALOG: Record<string, CatalogEntry> = {
  "aws-ebs-csi-driver": { schema: { controller: "object" }, serviceAccount: "ebs-csi-controller-sa" },
  "eks-pod-identity-agent": { schema: { priorityClassName: "string" } },
  coredns: {
    schema: { corefile: "string", replicaCount: "number" },
    configMap: ({ corefile = COREFILE }) => ({ name: "coredns", data: { Corefile: corefile } }),
  },
  "vpc-cni": {
    schema: { enableWindowsIpam: "string", enableNetworkPolicy: "string", env: "object" },
    serviceAccount: "aws-node",
    configMap: ({ enableWindowsIpam = "false", enableNetworkPolicy = "false" }) => ({
      name: "amazon-vpc-cni",
      data: { "enable-windows-ipam": enableWindowsIpam, "enable-network-policy-controller": enableNetworkPolicy },
    }),
  },
};

/** Every add-on has two versions for Kubernetes 1.N: v1.N.0, which is the default, and the newer v1.N.1. */
export function versionsFor(clusterVersion: string): Json[] {
  return [1, 0].map((patch) => ({
    addonVersion: `v${clusterVersion}.${patch}-eksbuild.1`,
    compatibilities: [{ clusterVersion, defaultVersion: patch === 0 }],
  }));
}
