import { once } from "node:events";
import * as http from "node:http";
import { Duplex } from "node:stream";
import { Json } from "../support/http";
import { KubernetesClient } from "./client";
import { Kubelet, Listener } from "./kubelet";

/**
 * Stands in for the cluster's network: carries the API server's connections to a Service on to one
 * of its pods. As a tunnel it needs no address or privileged port on the host.
 */
export class ServiceNetwork {
  private readonly server = http.createServer();
  /** Each open connection, with the uid of its pod. */
  private readonly connections = new Map<Duplex, string>();

  constructor(
    private readonly socketPath: string,
    private readonly kube: KubernetesClient,
    private readonly kubelet: Kubelet,
  ) {
    this.server.on("connect", (request, socket) => void this.connect(request.url!, socket));
    this.server.listen(socketPath);
  }

  /** Connects to a Service's `"ip:port"`, as the API server does. */
  public async dial(address: string): Promise<Duplex> {
    const request = http.request({ socketPath: this.socketPath, method: "CONNECT", path: address }).end();
    const [response, socket] = await once(request, "connect");
    if (response.statusCode !== 200) throw new Error(response.statusMessage);
    return socket;
  }

  public async stop(): Promise<void> {
    for (const socket of this.connections.keys()) socket.destroy();
    await once(this.server.close(), "close");
  }

  /** Drops the connections to pods that are gone. */
  public async reconcile(): Promise<void> {
    const connected = [...this.connections];
    if (connected.length === 0) return;
    const living = new Set((await this.kube.list("v1/Pod")).map((pod) => pod.metadata.uid));
    for (const [socket, uid] of connected) if (!living.has(uid)) socket.destroy();
  }

  private async connect(address: string, socket: Duplex): Promise<void> {
    socket.on("error", () => socket.destroy());
    socket.on("close", () => this.connections.delete(socket));
    const backend = await this.backendOf(address).catch(() => undefined);
    if (backend === undefined) {
      socket.end("HTTP/1.1 503 No pod listens behind this Service\r\n\r\n");
      return;
    }
    this.connections.set(socket, backend.uid);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    backend.listener.accept(socket);
  }

  private async backendOf(address: string): Promise<Backend | undefined> {
    const [ip, port] = address.split(":");
    const service = (await this.kube.list("v1/Service")).find(({ spec }) => spec.clusterIP === ip);
    const target = service?.spec.ports.find((p: Json) => p.port === Number(port))?.targetPort;
    if (target === undefined) return undefined;

    const selector = Object.entries(service.spec.selector);
    for (const pod of await this.kube.list("v1/Pod", service.metadata.namespace)) {
      if (!selector.every(([label, value]) => pod.metadata.labels?.[label] === value)) continue;
      const ports = pod.spec.containers.flatMap((container: Json) => container.ports ?? []);
      const number = ports.find((p: Json) => p.name === target)?.containerPort ?? target;
      const listener = this.kubelet.listenerOn(pod, number);
      if (listener !== undefined) return { uid: pod.metadata.uid, listener };
    }
    return undefined;
  }
}

interface Backend {
  readonly uid: string;
  readonly listener: Listener;
}
