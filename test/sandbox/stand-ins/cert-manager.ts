import { keyOf, KubernetesClient, secretData } from "../cluster/client";
import { Json } from "../support/http";
import { Authority, issue, newKey, readRequest } from "./x509";

const REQUESTS = "certificates.k8s.io/v1/CertificateSigningRequest";
const ISSUED_FOR = "sandbox/issued-for";

/** One pass of a stand-in for cert-manager, which works only while the chart's controller pod runs. */
export async function reconcileCertManager(kube: KubernetesClient): Promise<void> {
  const controller = (await kube.list("v1/Pod"))
    .filter(({ status }) => status.phase === "Running")
    .map(({ spec }) => spec.containers[0])
    .find(({ image }) => image.includes("/cert-manager-controller:"));
  if (controller === undefined) return;

  const flag = (name: string): string => new RegExp(`--${name}=(\\S*)`).exec(controller.args.join(" "))![1];
  const certManager = new CertManager(kube, flag("cluster-resource-namespace"));
  for (const certificate of await kube.list("cert-manager.io/v1/Certificate")) await certManager.issue(certificate);
  await certManager.injectBundles();
  if (flag("feature-gates").includes("ExperimentalCertificateSigningRequestControllers=true")) {
    for (const request of await kube.list(REQUESTS)) await certManager.sign(request);
  }
}

class CertManager {
  constructor(
    private readonly kube: KubernetesClient,
    private readonly clusterResourceNamespace: string,
  ) {}

  /** Fills a Certificate's Secret, when it is missing or was made for another spec. */
  public async issue({ metadata: { namespace }, spec }: Json): Promise<void> {
    const secret = await this.kube.find("v1/Secret", `${namespace}/${spec.secretName}`);
    if (secret?.metadata.annotations?.[ISSUED_FOR] === JSON.stringify(spec)) return;

    const key = secret && spec.privateKey?.rotationPolicy === "Never" ? secretData(secret)["tls.key"] : newKey();
    const authority = await this.authority(spec.issuerRef, namespace, key);
    if (authority === undefined) return;
    const certificate = await issue(spec, key, authority);
    await this.kube.put({
      apiVersion: "v1",
      kind: "Secret",
      type: "kubernetes.io/tls",
      metadata: { namespace, name: spec.secretName, annotations: { [ISSUED_FOR]: JSON.stringify(spec) } },
      stringData: { "tls.crt": certificate, "tls.key": key, "ca.crt": authority.certificate ?? certificate },
    });
  }

  /** Gives each webhook configuration that asks for it the CA of its Certificate. */
  public async injectBundles(): Promise<void> {
    for (const kind of ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]) {
      const type = `admissionregistration.k8s.io/v1/${kind}`;
      for (const { metadata, webhooks } of await this.kube.list(type)) {
        const caBundle = await this.bundleOf(metadata.annotations?.["cert-manager.io/inject-ca-from"]);
        if (!caBundle || webhooks.every(({ clientConfig }: Json) => clientConfig.caBundle === caBundle)) continue;
        for (const { clientConfig } of webhooks) clientConfig.caBundle = caBundle;
        await this.kube.patch(type, metadata.name, {
          metadata: { resourceVersion: metadata.resourceVersion },
          webhooks,
        });
      }
    }
  }

  /** Signs a CertificateSigningRequest for a ClusterIssuer, once someone has approved it. */
  public async sign(request: Json): Promise<void> {
    const { spec, status } = request;
    const [signerType, name] = spec.signerName.split("/");
    const isApproved = status.conditions?.some(({ type }: Json) => type === "Approved");
    if (signerType !== "clusterissuers.cert-manager.io" || !isApproved || status.certificate) return;

    const { commonName, key } = readRequest(atob(spec.request));
    const authority = await this.authority({ kind: "ClusterIssuer", name }, "", key);
    if (authority === undefined) return;
    const certificate = btoa(await issue({ commonName, usages: spec.usages }, key, authority));
    await this.kube.patch(REQUESTS, keyOf(request), { status: { certificate } }, "status");
  }

  /** What an issuer signs with, or `undefined` while it or its Secret is missing. */
  private async authority(
    { kind = "Issuer", name }: Json,
    namespace: string,
    ownKey: string,
  ): Promise<Authority | undefined> {
    const isNamespaced = kind === "Issuer";
    const issuer = await this.kube.find(`cert-manager.io/v1/${kind}`, isNamespaced ? `${namespace}/${name}` : name);
    if (issuer === undefined) return undefined;
    if (issuer.spec.selfSigned) return { key: ownKey };
    const secretNamespace = isNamespaced ? namespace : this.clusterResourceNamespace;
    const secret = await this.kube.find("v1/Secret", `${secretNamespace}/${issuer.spec.ca.secretName}`);
    return secret && { key: secretData(secret)["tls.key"], certificate: secretData(secret)["tls.crt"] };
  }

  private async bundleOf(certificateKey?: string): Promise<string | undefined> {
    const certificate = certificateKey && (await this.kube.find("cert-manager.io/v1/Certificate", certificateKey));
    if (!certificate) return undefined;
    const secret = await this.kube.find(
      "v1/Secret",
      `${certificate.metadata.namespace}/${certificate.spec.secretName}`,
    );
    return secret?.data["ca.crt"];
  }
}
