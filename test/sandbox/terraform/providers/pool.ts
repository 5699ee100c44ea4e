import { hash } from "node:crypto";
import { once } from "node:events";
import * as net from "node:net";
import * as path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { quoted } from "../../support/processes";
import { Answer, OK, serveGrpc } from "./grpc";
import { ProviderStart, RunningProvider } from "./running-provider";
import { recordedSchema } from "./schemas";

/** Enough for two workspaces that take turns. */
const MOST_IDLE = 10;

/** Names a provider to the pool, prints the handshake that it gets, and exits when the pool hangs up. */
const BORROW =
  'exec 3<>/dev/tcp/127.0.0.1/$PROVIDER_POOL_PORT; echo "$0" >&3; read -r line <&3; echo "$line"; read <&3; exit 0';

/** Shell code for a provider's launcher. In a command that has a pool, it takes the place of the provider. */
export function borrowFromPool(file: string): string {
  return `[ -z "$PROVIDER_POOL_PORT" ] || exec /bin/bash --norc -c ${quoted(BORROW)} ${quoted(file)}`;
}

/**
 * Processes of the real providers, which stay up between commands. Terraform would start each provider three or four
 * times in a command. It still configures them anew each time, and each configuration has a process to itself.
 */
export class ProviderPool {
  private readonly idle: RunningProvider[] = [];
  private readonly validations = new Map<string, Answer>();
  private readonly protocols = new Map<string, string>();
  private starts = 0;

  /** @param folder takes the sockets */
  constructor(
    private readonly files: string[],
    private readonly folder: string,
  ) {}

  /** Runs one command, with the environment that it is given. A provider that it does not shut down is killed. */
  public async serve<T>(
    cwd: string,
    env: Record<string, string>,
    command: (env: Record<string, string>) => Promise<T>,
  ): Promise<T> {
    const lent = new Set<RunningProvider>();
    const server = net.createServer((launcher) => {
      launcher.on("error", () => {}); // the command was killed
      launcher.once("data", (line) => {
        const file = String(line).trimEnd();
        if (!server.listening || !this.files.includes(file)) return launcher.end();
        this.lend({ file, cwd, env }, launcher, lent).catch((error) => launcher.end(JSON.stringify(error.message)));
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    try {
      return await command({ ...env, PROVIDER_POOL_PORT: `${(server.address() as net.AddressInfo).port}` });
    } finally {
      server.close();
      await Promise.all([...lent].map((provider) => provider.kill()));
    }
  }

  public async stop(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((provider) => provider.kill()));
  }

  /** Terraform talks to the provider through a socket of ours, so that its request to shut down never arrives. */
  private async lend(start: ProviderStart, launcher: net.Socket, lent: Set<RunningProvider>): Promise<void> {
    // Many starts ask only for what is known already, and need no process.
    let provider: RunningProvider | undefined;
    const running = () => {
      if (launcher.destroyed) throw new Error("The command has ended.");
      if (!provider) lent.add((provider = this.take(start)));
      return provider;
    };
    const shutDown = async () => {
      launcher.end();
      if (provider && lent.delete(provider)) void this.takeBack(provider)?.kill();
      return { status: OK, body: Buffer.alloc(5) };
    };
    const socket = path.join(this.folder, `${this.starts++}.sock`);
    await serveGrpc(socket, (method) => {
      if (method === "/plugin.GRPCController/Shutdown") return shutDown;
      if (!method.startsWith("/tfplugin")) return undefined;
      return (request) => this.answer(start, method, request, () => running().answer(method, request));
    });
    if (!this.protocols.has(start.file)) this.protocols.set(start.file, await running().protocol());
    launcher.write(`1|${this.protocols.get(start.file)}|unix|${socket}|grpc|\n`);
  }

  private async answer(
    { file, env }: ProviderStart,
    method: string,
    request: Buffer,
    ask: () => Promise<Answer>,
  ): Promise<Answer> {
    const call = path.basename(method);
    if (!/^(Validate|Prepare)/.test(call)) return recordedSchema(file, call, ask) ?? ask();
    // Half of all calls are validations, and most of them repeat.
    const key = JSON.stringify([file, env, call, hash("sha256", request)]);
    if (!this.validations.has(key)) this.validations.set(key, await ask());
    return this.validations.get(key)!;
  }

  private take(start: ProviderStart): RunningProvider {
    const index = this.idle.findIndex((provider) => provider.isReusable && isDeepStrictEqual(provider.start, start));
    return index < 0 ? new RunningProvider(start) : this.idle.splice(index, 1)[0];
  }

  /** Returns a provider that is of no more use, if there is one. */
  private takeBack(provider: RunningProvider): RunningProvider | undefined {
    if (!provider.isReusable) return provider;
    return this.idle.unshift(provider) > MOST_IDLE ? this.idle.pop() : undefined;
  }
}
