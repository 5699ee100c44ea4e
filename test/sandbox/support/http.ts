import { randomInt } from "node:crypto";
import { once } from "node:events";
import * as http from "node:http";
import * as net from "node:net";

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: string;
  readonly bytes: Buffer;
}

export interface HttpReply {
  /** @default 200 */
  readonly status?: number;
  readonly headers?: Record<string, string>;
  readonly body: string | Buffer;
}

export type HttpHandler = (request: HttpRequest) => HttpReply | Promise<HttpReply>;

export interface HttpServer {
  readonly url: string;
  stop(): Promise<void>;
}

/** Any JSON. Tests assert on its shape, so declaring that shape would only repeat them. */

export type Json = any;

export function jsonReply(value: unknown, status = 200, headers: Record<string, string> = {}): HttpReply {
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(value) };
}

/** Adapts a handler to Node's servers. An exception becomes a 500 that carries its stack. */
export function listenerFor(handler: HttpHandler): http.RequestListener {
  return async (request, response) => {
    try {
      const bytes = Buffer.concat(await request.toArray());
      const isProxied = request.url!.startsWith("http:");
      const reply = await handler({
        method: request.method!,
        // A call through HTTP_PROXY has a whole URL, whose host may be no valid name.
        url: new URL(
          request.url!.replace(/^http:\/\/[^/]*/, "http://proxied"),
          isProxied ? undefined : `http://${request.headers.host}`,
        ),
        headers: request.headers,
        body: bytes.toString(),
        bytes,
      });
      response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
    } catch (error) {
      response.writeHead(500).end((error as Error).stack);
    }
  };
}

/** Serves plain HTTP on a free loopback port. */
export async function serve(handler: HttpHandler): Promise<HttpServer> {
  const server = http.createServer(listenerFor(handler));
  server.keepAliveTimeout = 0; // closing idle connections would race with their reuse
  return {
    url: `http://127.0.0.1:${await listen(server)}`,
    stop: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

// Below the range from which Linux hands out ports, or any new socket could take one before its program binds it.
const FIRST_PORT = 20_000;
const PORT_COUNT = 12_000;
let portCursor = randomInt(PORT_COUNT);

/** Ports for programs that cannot pick their own. */
export async function freePorts(count: number): Promise<number[]> {
  const ports: number[] = [];
  for (let tries = 0; ports.length < count; tries++) {
    if (tries === PORT_COUNT) throw new Error("No loopback port is free.");
    const server = net.createServer();
    const port = await listen(server, FIRST_PORT + (portCursor++ % PORT_COUNT)).catch(() => undefined);
    if (port === undefined) continue;
    await once(server.close(), "close");
    ports.push(port);
  }
  return ports;
}

async function listen(server: net.Server, port = 0): Promise<number> {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return (server.address() as net.AddressInfo).port;
}

/** Whether a request has one of these logins, each as `user:password`, in basic authentication. */
export function isSignedIn({ headers }: HttpRequest, logins: string[]): boolean {
  return logins.some((login) => headers.authorization === `Basic ${Buffer.from(login).toString("base64")}`);
}
