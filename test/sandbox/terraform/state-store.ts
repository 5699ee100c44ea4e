import * as fs from "node:fs";
import { HttpServer, Json, serve } from "../support/http";

/**
 * An HTTP backend that keeps each state in a file. Terraform saves to a remote backend when a command ends and every
 * 20 s. With a local backend, it rewrites the whole file after each resource.
 */
export class StateStore {
  public static async start(): Promise<StateStore> {
    const files: string[] = [];
    const server = await serve(({ method, url, bytes }) => {
      const file = files[Number(url.pathname.slice(1))];
      if (method === "POST") fs.writeFileSync(file, bytes);
      if (!fs.existsSync(file)) return { status: 404, body: "" };
      return { body: method === "GET" ? fs.readFileSync(file) : "" };
    });
    return new StateStore(server, files);
  }

  private constructor(
    private readonly server: HttpServer,
    private readonly files: string[],
  ) {}

  /** The `backend` block for a state. */
  public backendFor(file: string): Json {
    return { http: { address: `${this.server.url}/${this.files.push(file) - 1}` } };
  }

  public stop(): Promise<void> {
    return this.server.stop();
  }
}
