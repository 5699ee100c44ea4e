import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { CRD } from "../../../lib/gmsa/crd";
import { eventually, Json, KubernetesClient, upstreamPath } from "../../sandbox";
import { issue, newKey } from "../../sandbox/stand-ins/x509";

const NAME = "gmsa-webhook";
const RBAC = "rbac.authorization.k8s.io";
const ROLE = "gmsa-webhook-gmsa-webhook-rbac-role";

/** What the script leaves that a takeover has no use for, as types and keys. */
export const LEFTOVERS = [
  ...["apps/v1/Deployment", "v1/Service", "v1/Secret", "v1/ServiceAccount"].map((type) => [type, `${NAME}/${NAME}`]),
  [`${RBAC}/v1/ClusterRole`, ROLE],
  [`${RBAC}/v1/ClusterRoleBinding`, `gmsa-webhook-gmsa-webhook-binding-to-${ROLE}`],
];

/** A working webhook under the names that upstream's script uses, and made as it does: without Helm. */
export async function installAsScriptDoes(kube: KubernetesClient): Promise<void> {
  const key = newKey();
  const certificate = await issue({ commonName: NAME, dnsNames: [`${NAME}.${NAME}.svc`], isCA: true }, key, { key });
  const metadata = { name: NAME, namespace: NAME };
  const labels = { app: NAME };
  const container = {
    name: NAME,
    image: "sigwindowstools/k8s-gmsa-webhook:latest",
    env: [
      { name: "TLS_CRT", value: "/tls/crt" },
      { name: "TLS_KEY", value: "/tls/key" },
    ],
    volumeMounts: [{ name: "tls", mountPath: "/tls" }],
  };
  const pod = {
    serviceAccountName: NAME,
    containers: [container],
    volumes: [{ name: "tls", secret: { secretName: NAME } }],
  };
  const upstreamCrd = upstreamPath("windows-gmsa/gmsacredentialspecs.crd.yaml");

  for (const object of [
    upstreamCrd ? parse(readFileSync(upstreamCrd, "utf8")) : CRD,
    { apiVersion: "v1", kind: "Namespace", metadata: { name: NAME, labels: { [NAME]: "disabled" } } },
    { apiVersion: "v1", kind: "Secret", metadata, stringData: { crt: certificate, key } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports: [{ port: 443 }] } },
    ...rbac(),
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    },
    configuration("MutatingWebhookConfiguration", "/mutate", certificate),
    configuration("ValidatingWebhookConfiguration", "/validate", certificate),
  ]) {
    await kube.create(object);
  }
  await eventually(() => kube.request("GET", "/apis/windows.k8s.io/v1/gmsacredentialspecs"));
}

function rbac(): Json[] {
  const rules = [
    { apiGroups: ["windows.k8s.io"], resources: ["gmsacredentialspecs"], verbs: ["get"] },
    { apiGroups: ["authorization.k8s.io"], resources: ["localsubjectaccessreviews"], verbs: ["create"] },
  ];
  return [
    { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata: { name: ROLE }, rules },
    {
      apiVersion: `${RBAC}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name: LEFTOVERS.at(-1)![1] },
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: ROLE },
      subjects: [{ kind: "ServiceAccount", name: NAME, namespace: NAME }],
    },
  ];
}

function configuration(kind: string, path: string, certificate: string): Json {
  const webhook = {
    name: "admission-webhook.windows-gmsa.sigs.k8s.io",
    clientConfig: { service: { name: NAME, namespace: NAME, path }, caBundle: btoa(certificate) },
    rules: [{ apiGroups: [""], apiVersions: ["*"], resources: ["pods"], operations: ["CREATE"] }],
    namespaceSelector: { matchExpressions: [{ key: NAME, operator: "NotIn", values: ["disabled"] }] },
    sideEffects: "None",
    admissionReviewVersions: ["v1", "v1beta1"],
  };
  return { apiVersion: "admissionregistration.k8s.io/v1", kind, metadata: { name: NAME }, webhooks: [webhook] };
}
