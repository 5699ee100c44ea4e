// Just enough gRPC to pass calls on without reading them.
import { once } from "node:events";
import * as http2 from "node:http2";
import * as net from "node:net";
import { Readable } from "node:stream";

/** Messages stay as they travel, each behind its five-byte header. */
export interface Answer {
  readonly body: Buffer;
  readonly status: string;
  readonly message?: string;
}

export const OK = "0";
export const UNIMPLEMENTED = "12";
const UNAVAILABLE = "14";

const GRPC = { "content-type": "application/grpc" };
const WINDOW = 2 ** 24;
const LARGE_MESSAGES = { maxSessionMemory: 500, settings: { initialWindowSize: WINDOW, maxFrameSize: 2 ** 20 } };

function bodyOf(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  return once(stream, "end").then(() => Buffer.concat(chunks));
}

export class GrpcClient {
  private readonly session: http2.ClientHttp2Session;

  constructor(socket: string) {
    this.session = http2.connect("http://provider", { ...LARGE_MESSAGES, createConnection: () => net.connect(socket) });
    // A session's error also fails each of its calls.
    this.session.on("connect", () => this.session.setLocalWindowSize(WINDOW)).on("error", () => {});
  }

  public async call(method: string, request: Buffer): Promise<Answer> {
    const stream = this.session.request({ ":method": "POST", ":path": method, te: "trailers", ...GRPC }).end(request);
    // An answer with no body has its status in the headers.
    let last: http2.IncomingHttpHeaders = {};
    for (const event of ["response", "trailers"]) stream.on(event, (headers) => (last = headers));
    const body = await bodyOf(stream);
    if (last["grpc-status"] === undefined) throw new Error(`${method} got no answer.`);
    return { body, status: last["grpc-status"] as string, message: last["grpc-message"] as string };
  }
}

/** Serves one client on a Unix socket. `answerer` returns nothing for a method that it lacks. */
export async function serveGrpc(
  socket: string,
  answerer: (method: string) => ((request: Buffer) => Promise<Answer>) | undefined,
): Promise<void> {
  const server = http2.createServer(LARGE_MESSAGES);
  server.on("session", (session) => {
    session.setLocalWindowSize(WINDOW);
    server.close();
  });
  server.on("stream", async (stream, headers) => {
    stream.on("error", () => {}); // the client was killed
    const answer = answerer(headers[":path"]!);
    const {
      body,
      status,
      message = "",
    }: Answer = answer
      ? await bodyOf(stream)
          .then(answer)
          .catch((error) => ({
            body: Buffer.alloc(0),
            status: UNAVAILABLE,
            message: encodeURIComponent(error.message),
          }))
      : { body: Buffer.alloc(0), status: UNIMPLEMENTED };
    if (stream.closed || stream.destroyed) return;
    stream.respond(GRPC, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": status, "grpc-message": message })).end(body);
  });
  await once(server.listen(socket).unref(), "listening");
}
