import { createPrivateKey, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { programPath } from "../programs";
import { issue, newKey } from "../stand-ins/x509";
import { freePorts, Json } from "../support/http";
import { Process } from "../support/processes";
import { eventually } from "../support/waiting";
import { KubernetesClient } from "./client";

export type Purpose = keyof typeof FLAGS_FOR;

export interface ControlPlaneOptions {
  readonly folder: string;
  /** Gets the tokens that the API server does not know, and at /authorize the requests that RBAC does not allow. */
  readonly webhookUrl: string;
  /** The Unix socket through which the API server reaches Services. */
  readonly networkSocket: string;
  readonly purpose: Purpose;
}

/** The real etcd, kube-apiserver and kube-controller-manager, on loopback. */
export class ControlPlane {
  public static async start(options: ControlPlaneOptions): Promise<ControlPlane> {
    const [apiPort, etcdPort, etcdPeerPort] = await freePorts(3);
    const plane = new ControlPlane(options, apiPort, `http://127.0.0.1:${etcdPort}`);
    try {
      plane.startEtcd(etcdPeerPort);
      await plane.startApiServer();
      await plane.waitFor("/readyz");
      plane.startControllerManager();
      await plane.waitFor("/api/v1/namespaces/default/serviceaccounts/default");
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  public readonly host: string;
  public readonly adminToken = randomUUID();
  private readonly certificateFile: string;
  private readonly processes: Process[] = [];

  private constructor(
    private readonly options: ControlPlaneOptions,
    private readonly port: number,
    public readonly etcdUrl: string,
  ) {
    this.host = `https://127.0.0.1:${port}`;
    this.certificateFile = path.join(options.folder, "apiserver.crt");
  }

  /** The API server's certificate, followed by its CA. */
  public get certificateAuthority(): string {
    return fs.readFileSync(this.certificateFile, "utf8");
  }

  public async stop(): Promise<void> {
    await Promise.all(this.processes.map((process) => process.kill()));
  }

  private startEtcd(peerPort: number): void {
    this.run("etcd", {
      "data-dir": path.join(this.options.folder, "etcd"),
      "listen-client-urls": this.etcdUrl,
      "advertise-client-urls": this.etcdUrl,
      "listen-peer-urls": `http://127.0.0.1:${peerPort}`,
      "unsafe-no-fsync": true,
      "backend-batch-interval": "5s",
      "heartbeat-interval": 150, // a lone member still waits for an election
      "election-timeout": 750,
    });
  }

  private async startApiServer(): Promise<void> {
    // The API server would make RSA keys, which are slow to make and slow in every handshake.
    const [key, authorityKey] = [newKey(), newKey()];
    const certificate = await issue({ commonName: "kubernetes", isCA: true }, authorityKey, { key: authorityKey });
    const claims = { commonName: "kube-apiserver", dnsNames: ["localhost"], ipAddresses: ["127.0.0.1"] };
    fs.writeFileSync(
      this.certificateFile,
      (await issue(claims, key, { key: authorityKey, certificate })) + certificate,
    );
    const keyFile = this.write("apiserver.key", createPrivateKey(key).export({ type: "sec1", format: "pem" }));
    const transport = { uds: { udsName: this.options.networkSocket } };
    const egress = {
      apiVersion: "apiserver.k8s.io/v1beta1",
      kind: "EgressSelectorConfiguration",
      egressSelections: [{ name: "cluster", connection: { proxyProtocol: "HTTPConnect", transport } }],
    };
    const webhook = (route: string) =>
      this.write(`${route}.json`, kubeconfig({ server: `${this.options.webhookUrl}/${route}` }, {}));
    this.run("kube-apiserver", {
      "etcd-servers": this.etcdUrl,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": this.port,
      "tls-cert-file": this.certificateFile,
      "tls-private-key-file": keyFile,
      "endpoint-reconciler-type": "none", // Endpoints may not hold a loopback address
      "service-cluster-ip-range": "127.96.0.0/24",
      "egress-selector-config-file": this.write("egress.json", JSON.stringify(egress)),
      "authorization-mode": "RBAC,Webhook",
      "authorization-webhook-config-file": webhook("authorize"),
      "authorization-webhook-version": "v1",
      "authorization-webhook-cache-authorized-ttl": "0s",
      "authorization-webhook-cache-unauthorized-ttl": "0s",
      "token-auth-file": this.write("tokens.csv", `${this.adminToken},admin,admin,system:masters`),
      "authentication-token-webhook-config-file": webhook("sign-in"),
      "authentication-token-webhook-cache-ttl": "0s",
      "service-account-issuer": this.host,
      "service-account-key-file": keyFile,
      "service-account-signing-key-file": keyFile,
      "allow-privileged": true,
      ...LESS_WORK,
      ...FLAGS_FOR[this.options.purpose],
    });
  }

  private startControllerManager(): void {
    const cluster = { server: this.host, "certificate-authority": this.certificateFile };
    this.run("kube-controller-manager", {
      kubeconfig: this.write("admin.json", kubeconfig(cluster, { token: this.adminToken })),
      controllers: CONTROLLERS.join(","),
      "secure-port": 0,
      "leader-elect": false,
      "kube-api-qps": 500,
      "kube-api-burst": 1000,
    });
  }

  private async waitFor(apiPath: string): Promise<void> {
    const reached = eventually(() => {
      const client = new KubernetesClient(this.host, this.certificateAuthority, this.adminToken);
      return client.request("GET", apiPath);
    });
    await Promise.race([reached, ...this.processes.map((process) => process.result)]);
    this.processes.forEach((process) => process.assertRunning());
  }

  private run(
    program: "etcd" | "kube-apiserver" | "kube-controller-manager",
    flags: Record<string, string | number | boolean>,
  ): void {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    this.processes.push(new Process(programPath(program), args, { env: { GOGC: "300", GOMAXPROCS: "1" } }));
  }

  private write(name: string, content: string | Buffer): string {
    const file = path.join(this.options.folder, name);
    fs.writeFileSync(file, content);
    return file;
  }
}

/** On loopback, these only cost time. */
const LESS_WORK = { "enable-priority-and-fairness": false, "watch-cache": false };

/** The API server's flags, by who uses the cluster. Compression only costs time on loopback. */
const FLAGS_FOR = {
  benchmark: { "feature-gates": "APIResponseCompression=false" },
  users: {
    "disable-admission-plugins": "MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
    "feature-gates": "APIResponseCompression=false",
  },
  // The providers parse the schema of every API in most commands, and no test uses these.
  tests: {
    "runtime-config": ["autoscaling", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "resource.k8s.io"]
      .map((group) => `${group}/v1=false`)
      .join(),
    "feature-gates": "APIResponseCompression=false,DynamicResourceAllocation=false",
  },
};

/** Those that do not need nodes. */
const CONTROLLERS = [
  "clusterrole-aggregation",
  "daemonset",
  "deployment",
  "disruption",
  "garbagecollector",
  "job",
  "namespace",
  "pvc-protection",
  "replicaset",
  "serviceaccount",
  "statefulset",
  "validatingadmissionpolicy-status-controller",
];

export function kubeconfig(cluster: Json, user: Json): string {
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "sandbox", cluster }],
    users: [{ name: "sandbox", user }],
    contexts: [{ name: "sandbox", context: { cluster: "sandbox", user: "sandbox" } }],
    "current-context": "sandbox",
  });
}
