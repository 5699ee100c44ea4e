import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import * as path from "node:path";
import * as tls from "node:tls";
import { balancerWebhook } from "../stand-ins/balancer-webhook";
import { reconcileCertManager } from "../stand-ins/cert-manager";
import { gmsaWebhook } from "../stand-ins/gmsa-webhook";
import { HttpServer, serve } from "../support/http";
import { Loop } from "../support/waiting";
import { AccessPolicies } from "./access-policies";
import { Changes } from "./changes";
import { KubernetesClient } from "./client";
import { ControlPlane, Purpose } from "./control-plane";
import { AuthenticationMode, Identities } from "./identities";
import { Images, Kubelet } from "./kubelet";
import { ServiceNetwork } from "./network";
import { EksSignIn, tokenFor } from "./sign-in";

/** A real Kubernetes control plane, with stand-ins for what EKS and the nodes add to it. */
export class Cluster {
  public static async start(name: string, folder: string, purpose: Purpose = "tests"): Promise<Cluster> {
    let cluster: Cluster | undefined;
    const kube = () => cluster!.kube;
    const identities = new Identities(
      async () => (await kube().find("v1/ConfigMap", "kube-system/aws-auth"))?.data ?? {},
    );
    const signIn = new EksSignIn(name, identities);
    const policies = new AccessPolicies(identities, kube);
    const webhooks = await serve((request) =>
      (request.url.pathname === "/authorize" ? policies : signIn).review(request),
    );
    const networkSocket = path.join(folder, "network.sock");
    try {
      const controlPlane = await ControlPlane.start({ folder, networkSocket, webhookUrl: webhooks.url, purpose });
      return (cluster = new this(name, signIn, identities, webhooks, controlPlane, networkSocket));
    } catch (error) {
      await webhooks.stop();
      throw error;
    }
  }

  public readonly host: string;
  /** As PEM. */
  public readonly certificateAuthority: string;
  /** In base64, as EKS reports it. */
  public readonly certificateAuthorityData: string;
  /** A static token that bypasses `signIn`. */
  public readonly adminToken: string;
  /** Signs in with `adminToken`. */
  public readonly kube: KubernetesClient;
  /** Pause it, and new pods stay pending. */
  public readonly kubelet: Loop;

  private readonly network: ServiceNetwork;
  private readonly changes: Changes;
  private readonly loops: Loop[] = [];
  private stopped?: Promise<void>;

  protected constructor(
    public readonly name: string,
    public readonly signIn: EksSignIn,
    public readonly identities: Identities,
    private readonly webhooks: HttpServer,
    private readonly controlPlane: ControlPlane,
    networkSocket: string,
  ) {
    this.host = controlPlane.host;
    this.certificateAuthority = controlPlane.certificateAuthority;
    this.certificateAuthorityData = btoa(this.certificateAuthority);
    this.adminToken = controlPlane.adminToken;
    this.kube = new KubernetesClient(this.host, this.certificateAuthority, this.adminToken);

    const images: Images = new Map([
      [/\/k8s-gmsa-webhook[:@]/, gmsaWebhook],
      [/\/aws-load-balancer-controller[:@]/, balancerWebhook],
    ]);
    const kubelet = new Kubelet(this.kube, images);
    this.network = new ServiceNetwork(networkSocket, this.kube, kubelet);
    this.changes = new Changes(controlPlane.etcdUrl);
    this.kubelet = this.runStandIn(() => kubelet.reconcile(), /\/(pods|secrets)\//);
    this.runStandIn(() => this.network.reconcile(), /\/pods\//);
    this.runStandIn(reconcileCertManager, /\/(pods|secrets|namespaces)\/|cert|admission|webhook|role/);
  }

  /** Decides how callers sign in, and is what DescribeCluster reports. */
  public get authenticationMode(): AuthenticationMode {
    return this.identities.mode;
  }

  public set authenticationMode(mode: AuthenticationMode) {
    this.identities.mode = mode;
  }

  /** A client that signs in as an IAM role or user. Make a new one after access has changed. */
  public as(principalArn: string): KubernetesClient {
    return new KubernetesClient(this.host, this.certificateAuthority, tokenFor(this.name, principalArn));
  }

  /** The certificate that the pods behind the Service `"namespace/name"` serve on port 443. */
  public async certificateServedBy(service: string): Promise<X509Certificate> {
    const socket = await this.network.dial(`${(await this.kube.get("v1/Service", service)).spec.clusterIP}:443`);
    const client = tls.connect({ socket, rejectUnauthorized: false });
    await once(client, "secureConnect");
    const certificate = client.getPeerX509Certificate()!;
    client.destroy();
    return certificate;
  }

  /** Calls `reconcile` several times a second, until the loop or the sandbox is stopped. */
  public runController(reconcile: (kube: KubernetesClient) => Promise<void>): Loop {
    const loop = new Loop(() => reconcile(this.kube));
    this.loops.push(loop);
    return loop;
  }

  /** Like `runController`, for a loop that acts only on what is in the cluster. It rests while no key in etcd that matches `reads` changes. */
  public runStandIn(reconcile: (kube: KubernetesClient) => Promise<void>, reads = /./): Loop {
    return this.runController(this.changes.onlyAfterWrites(() => reconcile(this.kube), reads));
  }

  public stop(): Promise<void> {
    return (this.stopped ??= this.stopParts());
  }

  private async stopParts(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
    this.changes.stop();
    await this.controlPlane.stop();
    await Promise.all([this.network.stop(), this.webhooks.stop()]);
  }
}
