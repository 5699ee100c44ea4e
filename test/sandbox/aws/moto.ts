import { programPath } from "../programs";
import { freePorts, HttpReply, HttpRequest } from "../support/http";
import { Process } from "../support/processes";
import { eventually } from "../support/waiting";

/** The moto server, which starts with the first request. */
export class Moto {
  private process?: Process;
  private url?: Promise<string>;

  constructor(private readonly home: string) {}

  public async forward({ method, url, headers, body }: HttpRequest): Promise<HttpReply> {
    const response = await fetch((await (this.url ??= this.start())) + url.pathname + url.search, {
      method,
      headers: meaningful(Object.entries(headers)),
      body: body || undefined,
    });
    return {
      status: response.status,
      headers: meaningful([...response.headers]),
      body: await response.text(),
    };
  }

  public async stop(): Promise<void> {
    await this.url?.catch(() => {});
    await this.process?.kill();
  }

  private async start(): Promise<string> {
    const [port] = await freePorts(1);
    const url = `http://127.0.0.1:${port}`;
    this.process = new Process(programPath("moto_server"), ["-H", "127.0.0.1", "-p", `${port}`], {
      env: { HOME: this.home, MOTO_IAM_LOAD_MANAGED_POLICIES: "true" },
    });
    await Promise.race([eventually(() => fetch(`${url}/moto-api/`)), this.process.result]);
    this.process.assertRunning();
    return url;
  }
}

/** Leaves out the headers that describe one hop. */
function meaningful(headers: [string, unknown][]): Record<string, string> {
  const kept = headers.filter(([name]) => /^(authorization|content-type|x-amz)/.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
}
