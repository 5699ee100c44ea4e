import { HttpReply, HttpRequest, HttpServer, jsonReply, serve } from "../support/http";
import { accessEntries } from "./access-entries";
import { callerWith } from "./account";
import { addons } from "./addons";
import { AwsCall, AwsError, callOf, StandIn } from "./calls";
import { AwsClient, UNRECORDED_HEADER } from "./client";
import { clusters } from "./clusters";
import { ClusterSource, EksState, tags } from "./eks-state";
import { Moto } from "./moto";
import { podIdentity } from "./pod-identity";
import { pullThroughRules } from "./pull-through-rules";

/** moto, behind a proxy that records every call and answers those that moto lacks. moto starts on first use. */
export class Aws extends AwsClient {
  /** @param prepare fills the account, before the first call is answered */
  public static async start(
    home: string,
    clusterSource: ClusterSource,
    prepare: (aws: AwsClient) => Promise<unknown>,
  ): Promise<Aws> {
    let prepared: Promise<unknown> | undefined;
    const unprepared = await serve((request): Promise<HttpReply> => aws.answer(request));
    const proxy = await serve(async (request): Promise<HttpReply> => {
      await (prepared ??= prepare(new AwsClient(unprepared.url)));
      return aws.answer(request);
    });
    const aws = new Aws([proxy, unprepared], new Moto(home), clusterSource);
    return aws;
  }

  /** Every call that Terraform has made, in order. Set its length to 0 to start afresh. */
  public readonly calls: AwsCall[] = [];
  /** The actions that do not simply go to moto. A test may add or replace one. */
  public readonly handlers: StandIn;

  private constructor(
    private readonly servers: HttpServer[],
    private readonly moto: Moto,
    clusterSource: ClusterSource,
  ) {
    super(servers[0].url);
    const eks = new EksState();
    this.handlers = {
      ...clusters(eks, clusterSource),
      ...accessEntries(eks, this),
      ...podIdentity(eks),
      ...addons(eks),
      ...tags(eks),
      ...pullThroughRules(),
    };
  }

  public async stop(): Promise<void> {
    await Promise.all([...this.servers, this.moto].map((part) => part.stop()));
  }

  private async answer(request: HttpRequest): Promise<HttpReply> {
    const call = callOf(request);
    if (request.headers[UNRECORDED_HEADER] === undefined) this.calls.push(call);
    if (call.action === "sts:GetCallerIdentity") return callerIdentity(request);
    const handler = this.handlers[call.action];
    if (handler === undefined) return this.moto.forward(request);

    let refusal: HttpReply | undefined;
    const forward = async () => {
      const reply = await this.moto.forward(request);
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
}

function callerIdentity({ headers }: HttpRequest): HttpReply {
  const { stsArn, account } = callerWith(/Credential=(\w+)/.exec(headers.authorization!)![1]);
  const result = `<Arn>${stsArn}</Arn><UserId>sandbox</UserId><Account>${account}</Account>`;
  return {
    headers: { "content-type": "text/xml" },
    body: `<GetCallerIdentityResponse><GetCallerIdentityResult>${result}</GetCallerIdentityResult></GetCallerIdentityResponse>`,
  };
}
