import { X509Certificate } from "node:crypto";
import { eventually, Json, KubernetesClient, secretData } from "../../sandbox";

/** A pod spec's or a container's request for a credential spec. */
export function asking(name: string): Json {
  return { securityContext: { windowsOptions: { gmsaCredentialSpecName: name } } };
}

/** Creates a pod for the service account `"namespace/name"`, and returns it as it was admitted. */
export function createPod(kube: KubernetesClient, account: string, spec: Json = {}): Promise<Json> {
  const [namespace, serviceAccountName] = account.split("/");
  return kube.create({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace, generateName: "test-" },
    spec: { serviceAccountName, containers: [{ name: "app", image: "app" }], ...spec },
  });
}

export function createServiceAccount(kube: KubernetesClient, account: string): Promise<Json> {
  const [namespace, name] = account.split("/");
  return kube.put({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name } });
}

/** The credential spec that the webhook has filled in on a pod. */
export function credspecOf(pod: Json): Json {
  return JSON.parse(pod.spec.securityContext.windowsOptions.gmsaCredentialSpec);
}

/** The credential spec that a new pod is given. It waits for the API server to load new configurations. */
export function credspecGivenTo(kube: KubernetesClient, account: string, name: string): Promise<Json> {
  return eventually(async () => credspecOf(await createPod(kube, account, asking(name))), 15);
}

/** The certificate in a TLS Secret, once it has been issued. */
export function certificateIn(kube: KubernetesClient, secret: string): Promise<X509Certificate> {
  return eventually(async () => new X509Certificate(secretData(await kube.get("v1/Secret", secret))["tls.crt"]), 15);
}
