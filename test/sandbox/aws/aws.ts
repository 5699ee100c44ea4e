import { programPath } from "../programs";
import { freePorts, HttpReply, HttpRequest, HttpServer, jsonReply, serve } from "../support/http";
import { Process } from "../support/processes";
import { eventually } from "../support/waiting";
import { accessEntries } from "./access-entries";
import { addons } from "./addons";
import { AwsCall, AwsError, callOf, StandIn } from "./calls";
import { AwsClient, UNRECORDED_HEADER } from "./client";
import { clusters } from "./clusters";
import { ClusterSource, EksState, tags } from "./eks-state";
import { podIdentity } from "./pod-identity";
import { pullThroughRules } from "./pull-through-rules";

/** moto, behind a proxy that records every call and answers those that moto lacks. */
export class Aws extends AwsClient {
  public static async start(home: string, clusterSource: ClusterSource): Promise<Aws> {
    const [port] = await freePorts(1);
    const motoUrl = `http://127.0.0.1:${port}`;
    const moto = new Process(programPath("moto_server"), ["-H", "127.0.0.1", "-p", `${port}`], {
      env: { HOME: home, MOTO_IAM_LOAD_MANAGED_POLICIES: "true" },
    });
    const proxy = await serve((request): Promise<HttpReply> => aws.answer(request));
    const aws = new Aws(proxy, moto, motoUrl, clusterSource);
    try {
      await Promise.race([eventually(() => fetch(`${motoUrl}/moto-api/`)), moto.result]);
      moto.assertRunning();
      return aws;
    } catch (error) {
      await aws.stop();
      throw error;
    }
  }

  /** Every call that Terraform has made, in order. Set its length to 0 to start afresh. */
  public readonly calls: AwsCall[] = [];
  /** The actions that do not simply go to moto. A test may add or replace one. */
  public readonly handlers: StandIn;

  private constructor(
    private readonly proxy: HttpServer,
    private readonly moto: Process,
    private readonly motoUrl: string,
    clusterSource: ClusterSource,
  ) {
    super(proxy.url);
    const eks = new EksState();
    this.handlers = {
      ...clusters(eks, clusterSource),
      ...accessEntries(eks),
      ...podIdentity(eks),
      ...addons(eks),
      ...tags(eks),
      ...pullThroughRules(),
    };
  }

  public async stop(): Promise<void> {
    await Promise.all([this.proxy.stop(), this.moto.kill()]);
  }

  private async answer(request: HttpRequest): Promise<HttpReply> {
    const call = callOf(request);
    if (request.headers[UNRECORDED_HEADER] === undefined) this.calls.push(call);
    const handler = this.handlers[call.action];
    if (handler === undefined) return this.forward(request);

    let refusal: HttpReply | undefined;
    const forward = async () => {
      const reply = await this.forward(request);
      if (reply.status! < 300) return JSON.parse(reply.body.toString() || "{}");
      refusal = reply;
      throw new Error(`moto refused ${call.action}`);
    };
    try {
      return jsonReply((await handler(structuredClone(call.parameters), forward)) ?? {});
    } catch (error) {
      if (refusal !== undefined) return refusal;
      if (!(error instanceof AwsError)) throw error;
      const reply = jsonReply({ __type: error.code, message: error.message }, error.status);
      return { ...reply, headers: { ...reply.headers, "x-amzn-errortype": error.code } };
    }
  }

  private async forward({ method, url, headers, body }: HttpRequest): Promise<HttpReply> {
    const response = await fetch(this.motoUrl + url.pathname + url.search, {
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
}

/** Leaves out the headers that describe one hop. */
function meaningful(headers: [string, unknown][]): Record<string, string> {
  const kept = headers.filter(([name]) => /^(authorization|content-type|x-amz)/.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
}
