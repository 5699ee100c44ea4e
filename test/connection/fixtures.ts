import { stringify } from "yaml";

export const SERVER = "https://ABCD.gr7.us-east-1.eks.amazonaws.com";
export const AUTHORITY = Buffer.from("certificate").toString("base64");

/** A kubeconfig with one context, as `aws eks update-kubeconfig` and the EKS module write it. */
export function kubeconfig({
  server = SERVER,
  authority = AUTHORITY,
  args = ["token", "-i", "main"],
  env = null as object[] | null,
  top = {},
} = {}): string {
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "eks",
    clusters: [{ name: "eks", cluster: { server, "certificate-authority-data": authority } }],
    contexts: [{ name: "eks", context: { cluster: "eks", user: "eks" } }],
    users: [{ name: "eks", user: { exec: { command: "aws-iam-authenticator", args, env } } }],
    ...top,
  });
}

const otherContext = { name: "other", context: { cluster: "other", user: "other" } };
const twoContexts = [otherContext, { name: "eks", context: { cluster: "eks", user: "eks" } }];

/** Each names the cluster "main" at `SERVER`. */
export const GOOD_KUBECONFIGS: Record<string, string> = {
  "aws-iam-authenticator": kubeconfig(),
  "aws eks get-token": kubeconfig({
    args: ["--region", "us-east-1", "eks", "get-token", "--cluster-name", "main", "--output", "json"],
  }),
  "a flag with an equals sign": kubeconfig({ args: ["token", "--cluster-id=main"] }),
  "a shell wrapper": kubeconfig({ args: ["-c", 'aws eks get-token --cluster-name "main"'] }),
  "one context and no current one": kubeconfig({ top: { "current-context": "" } }),
  "a current context among several": kubeconfig({ top: { contexts: twoContexts } }),
  "a BOM, CRLF and comments": `\uFEFF# generated\n---\n${kubeconfig()}`.replaceAll("\n", "\r\n"),
};

/** Each with a part of its message. */
export const BAD_KUBECONFIGS: Record<string, [string, string]> = {
  "a path": ["~/.kube/config", "Pass the text of the file, not its path"],
  "an empty file": ["", "Pass the text of the file, not its path"],
  "an unknown context": [kubeconfig({ top: { "current-context": "gone" } }), "has no context by the name"],
  "several contexts and no current one": [
    kubeconfig({ top: { contexts: twoContexts, "current-context": null } }),
    "Set context to one that it has",
  ],
  "a CA in a file": [kubeconfig().replace("certificate-authority-data", "certificate-authority"), "Embed the CA"],
  "a CA that kubectl has hidden": [kubeconfig({ authority: "DATA+OMITTED" }), "Use kubectl config view --raw"],
  "no cluster name": [kubeconfig({ top: { users: [{ name: "eks", user: { token: "secret" } }] } }), "Set clusterName"],
};
