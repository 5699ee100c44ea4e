import { Duplex } from "node:stream";
import { Json } from "../support/http";
import { keyOf, KubernetesClient, secretData } from "./client";

/** What a container finds when it starts. */
export interface ContainerContext {
  readonly pod: Json;
  readonly args: string[];
  /** The variables that have literal values. */
  readonly env: Record<string, string>;
  /** The mounted Secrets' files, by path. */
  readonly files: Record<string, string>;
  /** Signs in as the pod's service account. */
  readonly kube: KubernetesClient;
}

/** A running stand-in for a container that accepts connections. */
export interface Listener {
  readonly port: number;
  accept(socket: Duplex): void;
  /** Is given the mounted files again and again, as they stand. */
  remount?(files: Record<string, string>): void;
}

/** Stand-ins for containers, by a pattern for their image. Other containers run nothing. */
export type Images = Map<RegExp, (context: ContainerContext) => Listener>;

/** Stands in for the nodes: starts each pod once the Secrets that it mounts exist, and keeps those up to date. */
export class Kubelet {
  private readonly listeners = new Map<string, Listener[]>();

  constructor(
    private readonly kube: KubernetesClient,
    private readonly images: Images,
  ) {}

  /** What listens on a port of a running pod. */
  public listenerOn(pod: Json, port: number): Listener | undefined {
    return this.listeners.get(pod.metadata.uid)?.find((listener) => listener.port === port);
  }

  public async reconcile(): Promise<void> {
    for (const pod of await this.kube.list("v1/Pod")) {
      await (pod.status.phase === "Pending" ? this.start(pod) : this.remount(pod));
    }
  }

  private async remount(pod: Json): Promise<void> {
    for (const listener of this.listeners.get(pod.metadata.uid) ?? []) {
      const volumes = await this.secretVolumes(pod);
      if (volumes) listener.remount?.(mountedFiles(pod.spec.containers[0], volumes));
    }
  }

  private async start(pod: Json): Promise<void> {
    const volumes = await this.secretVolumes(pod);
    if (volumes === undefined) return;

    const { namespace, uid } = pod.metadata;
    const listeners: Listener[] = [];
    for (const container of pod.spec.containers) {
      const program = [...this.images].find(([image]) => image.test(container.image))?.[1];
      if (program === undefined) continue;
      const kube = await this.kube.asServiceAccount(`${namespace}/${pod.spec.serviceAccountName}`);
      const env = Object.fromEntries(container.env?.map((v: Json) => [v.name, v.value]) ?? []);
      listeners.push(program({ pod, args: container.args ?? [], env, files: mountedFiles(container, volumes), kube }));
    }
    this.listeners.set(uid, listeners);

    const isJob = pod.metadata.ownerReferences?.[0].kind === "Job";
    const ready = { type: "Ready", status: "True", lastTransitionTime: new Date().toISOString() };
    const status = isJob ? { phase: "Succeeded" } : { phase: "Running", conditions: [ready] };
    await this.kube.patch("v1/Pod", keyOf(pod), { status }, "status");
  }

  /** Each Secret volume's data, or `undefined` while a required Secret is missing. */
  private async secretVolumes(pod: Json): Promise<Volumes | undefined> {
    const volumes: Volumes = new Map();
    for (const { name, secret } of pod.spec.volumes ?? []) {
      if (secret === undefined) continue;
      const key = `${pod.metadata.namespace}/${secret.secretName}`;
      const found = await this.kube.find("v1/Secret", key);
      if (found !== undefined) volumes.set(name, secretData(found));
      else if (!secret.optional) return undefined;
    }
    return volumes;
  }
}

type Volumes = Map<string, Record<string, string>>;

function mountedFiles(container: Json, volumes: Volumes): Record<string, string> {
  const files: Record<string, string> = {};
  for (const { name, mountPath } of container.volumeMounts ?? []) {
    for (const [file, content] of Object.entries(volumes.get(name) ?? {})) {
      files[`${mountPath}/${file}`] = content;
    }
  }
  return files;
}
