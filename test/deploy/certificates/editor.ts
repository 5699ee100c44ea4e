import { eventually, Json, KubernetesClient } from "../../sandbox";
import { CERTIFICATE_REQUEST } from "../../sandbox/stand-ins/cert-manager";
import { newRequest } from "../../sandbox/stand-ins/x509";
import { createServiceAccount } from "../gmsa/pods";

/** Someone with Kubernetes's own `edit` role in one namespace, which it creates. */
export class Editor {
  public static async of(kube: KubernetesClient, namespace: string): Promise<Editor> {
    await kube.put({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    await createServiceAccount(kube, `${namespace}/editor`);
    await kube.put({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "RoleBinding",
      metadata: { namespace, name: "editor" },
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "edit" },
      subjects: [{ kind: "ServiceAccount", namespace, name: "editor" }],
    });
    return new Editor(await kube.asServiceAccount(`${namespace}/editor`), namespace);
  }

  private constructor(
    public readonly kube: KubernetesClient,
    private readonly namespace: string,
  ) {}

  public createCertificate(name: string, spec: Json, annotations?: Json): Promise<Json> {
    const metadata = { namespace: this.namespace, name, annotations };
    return this.kube.put({
      apiVersion: "cert-manager.io/v1",
      kind: "Certificate",
      metadata,
      spec: { secretName: name, commonName: name, ...spec },
    });
  }

  /** Makes a CertificateRequest, and resolves to the PEM that answers it. */
  public async request(spec: Json): Promise<string> {
    const { metadata } = await this.kube.create({
      apiVersion: "cert-manager.io/v1",
      kind: "CertificateRequest",
      metadata: { namespace: this.namespace, generateName: "by-hand-" },
      spec: { request: btoa(await newRequest({ commonName: "anyone" })), ...spec },
    });
    const key = `${this.namespace}/${metadata.name}`;
    return eventually(async () => atob((await this.kube.get(CERTIFICATE_REQUEST, key)).status.certificate), 15);
  }
}
