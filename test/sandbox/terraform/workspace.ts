import * as fs from "node:fs";
import * as path from "node:path";
import { App, TerraformStack } from "cdktf";
import { accessKeyOf, CREATOR_ARN } from "../aws/account";
import { AWS_PROVIDER_VERSIONS, KUBERNETES_PROVIDER_VERSIONS, programPath } from "../programs";
import { Json } from "../support/http";
import { REPOSITORY_ROOT } from "../support/paths";
import { Process, TemporaryFolder } from "../support/processes";
import { changesIn, diagnosticsIn, TerraformError } from "./output";
import { Overrides, readConfiguration, writeOverrides } from "./overrides";
import { ProviderPool } from "./providers/pool";
import { runApp } from "./run-app";
import { StateStore } from "./state-store";

export interface WorkspaceOptions {
  /** @default - the version that the stack asks for, which is 6 */
  readonly awsProvider?: keyof typeof AWS_PROVIDER_VERSIONS;
  /** @default - the version that the stack asks for, which is 2 */
  readonly kubernetesProvider?: keyof typeof KUBERNETES_PROVIDER_VERSIONS;
  /** Runs the apps of `synthApp`. @default - this Node.js */
  readonly node?: string;
  /** @default "terraform" */
  readonly program?: "terraform" | "oldest-terraform" | "tofu";
  /** Saves the state after each resource, so that what `kill` leaves does not depend on timing. @default false */
  readonly localBackend?: boolean;
  /** More environment variables for Terraform, such as `TF_VAR_name`. */
  readonly env?: Record<string, string>;
}

/** What a workspace installed from its sandbox. */
export interface WorkspaceHost {
  readonly temporary: TemporaryFolder;
  readonly environment: Record<string, string>;
  readonly standInFor: Overrides["standInFor"];
  readonly providers: ProviderPool;
  readonly states: StateStore;
}

/** A saved plan. */
export interface Plan {
  readonly file: string;
  /** Sorted, as in `"create helm_release.app"`; empty when there is nothing to do. */
  readonly changes: string[];
  /** The text of any warnings. */
  readonly warnings: string;
  /** `terraform show -json`, which costs another command. */
  json(): Promise<Json>;
  /** The plan as a reviewer reads it, which costs another command. */
  text(): Promise<string>;
}

export type StackDefinition = (stack: TerraformStack) => unknown;

/** What `terraform init` leaves in a folder. */
const INIT_FILES = [".terraform", ".terraform.lock.hcl"];

/** Several test files share two cores. These spare each provider its key generation, and Go its idle threads and most garbage collection. */
const LESS_WORK = { TF_DISABLE_PLUGIN_TLS: "1", GOMAXPROCS: "1", GOGC: "400" };

/** One Terraform state, and the stack that was last synthesized for it. */
export class Workspace {
  /** Where Terraform runs. */
  public readonly folder: string;
  public readonly stateFile: string;
  /** The IAM role or user that the next command acts as. */
  public principalArn = CREATOR_ARN;
  /** More environment variables for the next command. */
  public readonly env: Record<string, string>;
  private readonly processes = new Set<Process>();
  private readonly commands = new Set<Promise<unknown>>();
  private readonly backend: Json;
  private initializedFor?: string;

  constructor(
    private readonly host: WorkspaceHost,
    private readonly options: WorkspaceOptions,
  ) {
    this.env = { ...options.env };
    this.folder = host.temporary.make("stack");
    this.stateFile = path.join(host.temporary.make("state"), "terraform.tfstate");
    this.backend = options.localBackend ? { local: { path: this.stateFile } } : host.states.backendFor(this.stateFile);
  }

  /** Replaces the configuration with a stack named "test" that `define` fills. */
  public synth(define: StackDefinition): this {
    const outdir = this.host.temporary.make("synth");
    const app = new App({ outdir, stackTraces: false });
    define(new TerraformStack(app, "test"));
    app.synth();
    return this.load(outdir, "test");
  }

  /** Replaces the configuration with a stack of the app in `file`: its only one, unless named. */
  public async synthApp(file: string, env: Record<string, string> = {}, stackName?: string): Promise<this> {
    const outdir = this.host.temporary.make("synth");
    await runApp(file, outdir, env, this.options.node);
    const stacks = fs.readdirSync(path.join(outdir, "stacks"));
    if (stackName === undefined && stacks.length !== 1) {
      throw new Error(`${file} has the stacks ${stacks.join(", ")}. Name one.`);
    }
    return this.load(outdir, stackName ?? stacks[0]);
  }

  /** Synthesizes and applies. */
  public deploy(define: StackDefinition): Promise<string> {
    return this.synth(define).apply();
  }

  public async plan(...args: string[]): Promise<Plan> {
    await this.init();
    return this.planIn(this.folder, args);
  }

  /** Applies a saved plan, or plans and applies in one command. Returns the output. */
  public apply(plan?: Plan): Promise<string> {
    return this.run("apply", plan?.file ?? "-auto-approve");
  }

  public destroy(): Promise<string> {
    return this.run("destroy", "-auto-approve");
  }

  /** Runs any Terraform command, after `init` if that is due. Returns its standard output. */
  public async run(...args: string[]): Promise<string> {
    await this.init();
    return this.execute(this.folder, args);
  }

  /**
   * Deploys as Terraform Cloud does: only the stack's folder travels, the plan is made on one
   * worker, and it is applied at another path once the first worker and the original are gone.
   */
  public async remoteRun(): Promise<Plan> {
    // The default backend's path is local, but a remote run has a backend of its own.
    const configuration = { ...readConfiguration(this.folder), terraform: undefined };
    if (JSON.stringify(configuration).includes(`${REPOSITORY_ROOT}/`)) {
      throw new Error(`The stack refers to ${REPOSITORY_ROOT}, which a worker does not have.`);
    }
    const [planner, applier, hidden] = ["planner", "applier", "hidden"].map((label) => this.host.temporary.make(label));
    const filter = (file: string) => !INIT_FILES.includes(path.basename(file));
    fs.cpSync(this.folder, planner, { recursive: true, filter });
    fs.renameSync(this.folder, hidden);
    try {
      await this.execute(planner, ["init"]);
      const plan = await this.planIn(planner, []);
      fs.renameSync(planner, applier);
      await this.execute(applier, ["apply", plan.file]);
      return plan;
    } finally {
      fs.renameSync(hidden, this.folder);
    }
  }

  /** The state file's content. */
  public state(): Json {
    return JSON.parse(fs.readFileSync(this.stateFile, "utf8"));
  }

  /** The values of the outputs, from the state. */
  public outputs(): Record<string, Json> {
    const outputs = Object.entries<Json>(this.state().outputs);
    return Object.fromEntries(outputs.map(([name, { value }]) => [name, value]));
  }

  /** Kills any running command with its providers, as losing the worker would. */
  public async kill(): Promise<void> {
    await Promise.all([...this.processes].map((process) => process.kill()));
    await Promise.allSettled(this.commands);
  }

  private load(outdir: string, stackName: string): this {
    for (const entry of fs.readdirSync(this.folder)) {
      if (!INIT_FILES.includes(entry)) fs.rmSync(path.join(this.folder, entry), { recursive: true });
    }
    fs.cpSync(path.join(outdir, "stacks", stackName), this.folder, { recursive: true });
    fs.rmSync(outdir, { recursive: true });
    const { awsProvider, kubernetesProvider } = this.options;
    writeOverrides(this.folder, {
      backend: this.backend,
      standInFor: this.host.standInFor,
      providerVersions: {
        aws: awsProvider && AWS_PROVIDER_VERSIONS[awsProvider],
        kubernetes: kubernetesProvider && KUBERNETES_PROVIDER_VERSIONS[kubernetesProvider],
      },
    });
    return this;
  }

  /** Initializes when the providers or the modules have changed. */
  private async init(): Promise<void> {
    const { terraform, module = {} } = readConfiguration(this.folder);
    const modules = Object.entries<Json>(module).map(([name, { source }]) => [name, source]);
    const installed = JSON.stringify([terraform?.required_providers, modules]);
    if (installed === this.initializedFor) return;
    await this.execute(this.folder, ["init", "-upgrade"]);
    this.initializedFor = installed;
  }

  private async planIn(folder: string, args: string[]): Promise<Plan> {
    const file = path.join(this.host.temporary.make("plan"), "saved.tfplan");
    const output = await this.execute(folder, ["plan", "-json", `-out=${file}`, ...args]);
    return {
      file,
      changes: changesIn(output),
      warnings: diagnosticsIn(output),
      json: async () => JSON.parse(await this.run("show", "-json", file)),
      text: () => this.run("show", file),
    };
  }

  private execute(cwd: string, args: string[]): Promise<string> {
    const env = {
      ...this.host.environment,
      ...LESS_WORK,
      AWS_ACCESS_KEY_ID: accessKeyOf(this.principalArn),
      TF_CLI_ARGS: "-no-color",
      ...this.env,
    };
    const command = this.host.providers.serve(cwd, env, (withPool) => this.start(cwd, args, withPool));
    this.commands.add(command);
    return command.finally(() => this.commands.delete(command));
  }

  private async start(cwd: string, args: string[], env: Record<string, string>): Promise<string> {
    const program = this.options.program ?? "terraform";
    const process = new Process(programPath(program), args, { cwd, env });
    this.processes.add(process);
    const { exitCode, stdout, output } = await process.result;
    this.processes.delete(process);
    if (exitCode === 0) return stdout;
    throw new TerraformError(`${program} ${args[0]}`, diagnosticsIn(stdout) || output);
  }
}
