import { isolate } from "./sandbox/package/stack";

const cluster = { name: "prod", host: "https://127.0.0.1:1", certificateAuthority: "CA", adminToken: "admin" };
const AS_ADMIN = { host: cluster.host, cluster_ca_certificate: "CA", token: "admin" };
const token = "${data.aws_eks_cluster_auth.it.token}";
const THROUGH_EKS = { host: "${local.host}", cluster_ca_certificate: "${local.ca}", token };
const OTHER_WAYS_IN = {
  config_path: "/etc/kubeconfig",
  config_paths: ["/etc/kubeconfig"],
  exec: { command: "aws" },
  client_certificate: "certificate",
  client_key: "key",
  username: "user",
  password: "password",
  proxy_url: "socks5://127.0.0.1:2",
};

test.each([
  ["an EKS token", THROUGH_EKS, THROUGH_EKS],
  ["an EKS token and no host", { token }, AS_ADMIN],
  ["a token of its own", { ...THROUGH_EKS, token: "real" }, AS_ADMIN],
])("in the user's sandbox, a provider with %s keeps no other way to sign in", (_, given, kept) => {
  const access = { ...OTHER_WAYS_IN, ...given };
  const provider = { kubernetes: [{ alias: "a", ...access }], helm: [{ alias: "a", kubernetes: access }] };

  expect(isolate({ provider }, { cluster, stateFileOf: String, emptyStateFile: "" }).provider).toEqual({
    kubernetes: [{ alias: "a", ...kept }],
    helm: [{ alias: "a", kubernetes: kept }],
  });
});
