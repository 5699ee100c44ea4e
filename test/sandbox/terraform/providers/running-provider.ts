import * as path from "node:path";
import { Process } from "../../support/processes";
import { Answer, GrpcClient } from "./grpc";

/** A provider takes its credentials from its environment, and reads files relative to its folder. */
export interface ProviderStart {
  readonly file: string;
  readonly cwd: string;
  readonly env: Record<string, string>;
}

/** How Terraform tells a provider that it is being run as a plugin. */
const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_PROTOCOL_VERSIONS: "5,6",
};

/** A provider otherwise writes a trace of every call. */
const NO_LOGS = Object.fromEntries(
  ["", "_SDK", "_SDK_PROTO", "_SDK_FRAMEWORK", "_SDK_MUX", "_PROVIDER_AWS", "_PROVIDER_HELM"].map((part) => [
    `TF_LOG${part}`,
    "off",
  ]),
);

/** It keeps its clients and the cluster's types, whatever it is configured with later. */
const KEEPS_ITS_FIRST_CONFIGURATION = /provider-kubernetes_/;

/** One process of a real provider. */
export class RunningProvider {
  /** Whether it can serve another configuration as a new process would. */
  public isReusable = true;
  private readonly process: Process;
  private readonly ready: Promise<{ protocol: string; client: GrpcClient }>;

  constructor(public readonly start: ProviderStart) {
    let onOutput!: (text: string) => void;
    const handshake = new Promise<string[]>((resolve) => {
      onOutput = (text) => text.startsWith("1|") && resolve(text.split("|"));
    });
    const env = { ...start.env, ...HANDSHAKE, ...NO_LOGS };
    this.process = new Process(start.file, [], { cwd: start.cwd, env, onOutput });
    const exit = this.process.result.then(({ output }) => {
      this.isReusable = false;
      throw new Error(`${start.file} exited:\n${output}`);
    });
    this.ready = Promise.race([handshake, exit]).then(([, protocol, , socket]) => {
      const client = new GrpcClient(socket);
      // A provider blocks once nobody reads its standard streams. This call lasts as long as the process.
      client.call("/plugin.GRPCStdio/StreamStdio", Buffer.alloc(5)).catch(() => {});
      return { protocol, client };
    });
  }

  public async protocol(): Promise<string> {
    return (await this.ready).protocol;
  }

  public async answer(method: string, request: Buffer): Promise<Answer> {
    const { client } = await this.ready;
    const call = path.basename(method);
    if (call.startsWith("Configure") && KEEPS_ITS_FIRST_CONFIGURATION.test(this.start.file)) this.isReusable = false;
    return client.call(method, request);
  }

  public kill(): Promise<void> {
    return this.process.kill();
  }
}
