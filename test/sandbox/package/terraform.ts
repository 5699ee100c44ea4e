import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { ACCOUNT_ID } from "../aws/account";
import { Cloud } from "../cloud";
import { Cluster } from "../cluster/cluster";
import {
  AWS_PROVIDER_VERSIONS,
  installPrograms,
  KUBERNETES_PROVIDER_VERSIONS,
  PackageSet,
  programPath,
  SMALL_PROVIDER_VERSIONS,
} from "../programs";
import { HttpServer, Json, serve } from "../support/http";
import { quoted } from "../support/processes";
import { workerEnvironment } from "../terraform/environment";
import { readConfiguration, writeOverrides } from "../terraform/overrides";
import { isolate, permissionSetsIn } from "./stack";
import { twinOf } from "./twin";

const PROGRAMS = ["terraform", "tofu"] as const;
const OWN_PROVIDERS = ["aws", "kubernetes", ...Object.keys(SMALL_PROVIDER_VERSIONS)];

/** All that Terraform gets of the user's environment. Any other variable may be some provider's credential. */
const PASSED_ON =
  /^(TF_VAR_.*|TF_LOG.*|PATH|TERM|NO_COLOR|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO|(HTTPS|NO)_PROXY|(https|no)_proxy)$/;

/** Sends a launcher's call to the sandbox, and prints the shell code that it answers with. */
const ASK = `
const [url, program, ...args] = process.argv.slice(1);
const body = JSON.stringify({ program, args, cwd: process.cwd(), env: process.env });
require("node:http").request(url, { method: "POST" }, (reply) => reply.pipe(process.stdout)).end(body);`;

interface Call {
  readonly program: (typeof PROGRAMS)[number];
  readonly args: string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
}

/** Puts `terraform` and `tofu` into a folder for PATH. Each runs the real program on an isolated twin of the stack. */
export class TerraformLaunchers {
  public readonly folder: string;
  private readonly states: string;
  private readonly twins = new Map<string, string>();
  private readonly reported = new Set<string>();
  private server?: HttpServer;

  constructor(
    private readonly cloud: Cloud<Cluster>,
    private readonly cluster: Cluster,
    private readonly standIns: string[],
  ) {
    this.folder = cloud.temporary.make("bin");
    this.states = cloud.temporary.make("states");
  }

  public async start(): Promise<void> {
    const secret = `/${randomUUID()}`;
    this.server = await serve(async ({ url, body }) => {
      if (url.pathname !== secret) return { status: 404, body: "" };
      const refusal = (error: Error) => `printf '%s\\n' ${quoted(`eks-kit-sandbox: ${error.message}`)} >&2; exit 1`;
      return { body: await this.commandFor(JSON.parse(body)).catch(refusal) };
    });
    for (const program of PROGRAMS) {
      const ask = [process.execPath, "-e", ASK, "--", this.server.url + secret, program].map(quoted).join(" ");
      const script = `#!/bin/sh\ncommand=$(NODE_OPTIONS= ${ask} "$@") && eval "$command"\n`;
      fs.writeFileSync(path.join(this.folder, program), script, { mode: 0o755 });
    }
  }

  public async stop(): Promise<void> {
    await this.server?.stop();
  }

  private async commandFor({ program, args, cwd, env }: Call): Promise<string> {
    const [, chdir] = /^-chdir=(.*)/.exec(args[0]) ?? [];
    const words = chdir ? args.slice(1) : args;
    // The lock file would be the twin's, which nothing keeps.
    if (words[0] === "providers" && words[1] === "lock") return "exit 0";
    installPrograms([program]);
    const needsNoStack = /^-*(v|version|help)$/.test(words[0]);
    const folder = needsNoStack
      ? this.cloud.home
      : await this.prepare(fs.realpathSync(path.resolve(cwd, chdir ?? ".")));

    const { home, aws } = this.cloud;
    const variables = {
      ...workerEnvironment(home, aws.url, { downloadsAllBut: OWN_PROVIDERS }),
      // `cdktf deploy` asks for approval through Terraform's own prompt.
      TF_INPUT: "1",
      // Some APIs, such as that for a bucket's tags, put a prefix before the endpoint's host. No such name resolves.
      HTTP_PROXY: aws.url,
    };
    // The user's values stay in the environment, because anyone on the machine can read a command line.
    const isPassedOn = (name: string) => PASSED_ON.test(name) && name in env;
    const command = [
      "/usr/bin/env",
      ...Object.keys(env).flatMap((name) => (isPassedOn(name) ? [] : ["-u", name])),
      ...Object.entries(variables).flatMap(([name, value]) => (isPassedOn(name) ? [] : `${name}=${value}`)),
      programPath(program),
      ...words,
    ];
    return `cd ${quoted(folder)} && exec ${command.map(quoted).join(" ")}`;
  }

  /** Readies the account and the programs for the stack in `folder`, and returns its twin. */
  private async prepare(folder: string): Promise<string> {
    if (!fs.existsSync(path.join(folder, "cdk.tf.json"))) {
      throw new Error(
        `${folder} has no cdk.tf.json. The sandbox runs Terraform only on a stack that CDKTF has synthesized as JSON.`,
      );
    }
    const configuration = readConfiguration(folder);
    for (const name of permissionSetsIn(configuration)) {
      const role = `aws-reserved/sso.amazonaws.com/AWSReservedSSO_${name}_0123456789abcdef`;
      await this.cloud.aws.createPrincipal(`arn:aws:iam::${ACCOUNT_ID}:role/${role}`);
    }

    if (!this.twins.has(folder)) this.twins.set(folder, this.cloud.temporary.make("twin"));
    const twin = twinOf(folder, this.twins.get(folder)!);
    const stateFileOf = (stack: string) => path.join(this.states, `${stack}.tfstate`);
    const emptyStateFile = path.join(this.states, "empty.json");
    fs.writeFileSync(emptyStateFile, JSON.stringify({ version: 4, serial: 1, lineage: "empty", outputs: {} }));
    const isolated = isolate(configuration, { cluster: this.cluster, stateFileOf, emptyStateFile });
    fs.writeFileSync(path.join(twin, "cdk.tf.json"), JSON.stringify(isolated, undefined, 2));
    writeOverrides(twin, {
      backend: { local: { path: stateFileOf(path.basename(folder)) } },
      standInFor: (release) => this.standInFor(release),
      providerVersions: this.installProviders(configuration.terraform?.required_providers ?? {}),
    });
    return twin;
  }

  /** Installs the sandbox's version of each of its own providers that the stack requires, and returns those versions. */
  private installProviders(required: Json): Record<string, string> {
    const majorOf = (name: string) => Number(/\d+/.exec(required[name]?.version)?.[0]);
    const aws = majorOf("aws") === 5 ? 5 : 6;
    const kubernetes = majorOf("kubernetes") === 3 ? 3 : 2;
    const sets: PackageSet[] = ["small-providers"];
    if (required.aws) sets.push(`aws-${aws}`);
    if (required.kubernetes) sets.push(`kubernetes-${kubernetes}`);
    installPrograms(sets);

    const versions = {
      ...SMALL_PROVIDER_VERSIONS,
      aws: AWS_PROVIDER_VERSIONS[aws],
      kubernetes: KUBERNETES_PROVIDER_VERSIONS[kubernetes],
    };
    for (const [name, version] of Object.entries(versions)) {
      const asked = required[name]?.version;
      if (/^\d/.test(asked) && asked !== version)
        this.report(`The ${name} provider is ${version} here, and ${asked} in your stack.`);
    }
    return versions;
  }

  private standInFor({ chart, version }: Json): Json | undefined {
    const name = path.posix.basename(chart);
    if (!this.standIns.includes(name) && !this.standIns.includes("all")) return undefined;
    // Only Terraform knows what a token will be.
    const known = version?.includes("${") ? undefined : version;
    this.cloud.helmRepository.publishStandIn(name, known);
    return { repository: this.cloud.helmRepository.url, chart: name, version: known ?? "0.0.0" };
  }

  private report(message: string): void {
    if (!this.reported.has(message)) process.stderr.write(`${message}\n`);
    this.reported.add(message);
  }
}
