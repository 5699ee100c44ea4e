import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { allows } from "../aws/iam/evaluate";
import { Cloud } from "../cloud";
import { Cluster } from "../cluster/cluster";
import { kubeconfig } from "../cluster/control-plane";
import { installPrograms } from "../programs";
import { reconcileProvisioning } from "../stand-ins/provisioning";
import { Process } from "../support/processes";
import { awsEnvironment } from "../terraform/environment";
import { SANDBOX_VARIABLE, SandboxCluster } from "./cluster";
import { TerraformLaunchers } from "./terraform";

export interface SandboxOptions {
  /**
   * The EKS clusters that exist from the start. A cluster that your stack creates needs no mention.
   *
   * @default ["sandbox"]
   */
  readonly clusters?: string[];

  /**
   * Their authentication mode.
   *
   * @default "API_AND_CONFIG_MAP"
   */
  readonly mode?: "API" | "API_AND_CONFIG_MAP" | "CONFIG_MAP";

  /**
   * The names of remote charts to replace with stand-ins, or `"all"` among them.
   *
   * @default - every chart is downloaded from its repository
   */
  readonly standIns?: string[];
}

export interface RunOptions {
  /** @default - the current folder */
  readonly cwd?: string;

  /** More environment variables, such as `TF_VAR_name`. */
  readonly env?: Record<string, string>;
}

const MODES = ["API", "API_AND_CONFIG_MAP", "CONFIG_MAP"];

/** The variables that could lead a command to a real account, cluster or state. */
const REMOVED = /^(AWS_|KUBE|HELM_|TFE_|TFC_|TF_(?!VAR_|LOG))/;

/** An AWS account and EKS clusters on loopback, in which Terraform deploys a stack for real. */
export class Sandbox {
  /** Installs the programs that it lacks, which takes some minutes the first time. */
  public static async start(options: SandboxOptions = {}): Promise<Sandbox> {
    const { mode = "API_AND_CONFIG_MAP", standIns = [] } = options;
    const clusters = [...new Set(options.clusters?.length ? options.clusters : ["sandbox"])];
    if (!MODES.includes(mode)) throw new Error(`The mode "${mode}" is unknown. Use one of ${MODES.join(", ")}.`);
    const wrong = clusters.find((name) => !/^[A-Za-z\d][\w-]{0,99}$/.test(name));
    if (wrong !== undefined)
      throw new Error(`"${wrong}" is not a cluster's name. Use up to 100 letters, digits, - and _.`);
    installPrograms(["kubernetes", "moto"]);

    const cloud = new Cloud(async (name, folder) => {
      // No container runs, so a chart's webhook would refuse every request.
      const cluster = await Cluster.start(name, folder, "users");
      cluster.runStandIn(reconcileProvisioning);
      if (clusters.includes(name)) cluster.authenticationMode = mode;
      return cluster;
    });
    try {
      await cloud.open(clusters);
      // The roles that a stack maps are in the user's own account.
      cloud.aws.knowsEveryPrincipal = true;
      const first = await cloud.controlPlane(clusters[0]);
      const launchers = new TerraformLaunchers(cloud, first, standIns);
      await launchers.start();
      return new Sandbox(cloud, first, launchers);
    } catch (error) {
      await cloud.stop();
      throw error;
    }
  }

  /** The whole environment for a command or an AWS client of your own. Start a command asynchronously: this process serves AWS. */
  public readonly env: Record<string, string>;

  private readonly running = new Set<Process>();

  private constructor(
    private readonly cloud: Cloud<Cluster>,
    first: Cluster,
    private readonly launchers: TerraformLaunchers,
  ) {
    const KUBECONFIG = path.join(cloud.home, "kubeconfig.json");
    const server = { server: first.host, "certificate-authority-data": first.certificateAuthorityData };
    fs.writeFileSync(KUBECONFIG, kubeconfig(server, { token: first.adminToken }), { mode: 0o600 });
    const inherited = Object.entries(process.env).filter(([name]) => !REMOVED.test(name));
    const program = path.basename(process.env.TERRAFORM_BINARY_NAME ?? "") === "tofu" ? "tofu" : "terraform";
    this.env = {
      ...(Object.fromEntries(inherited) as Record<string, string>),
      ...awsEnvironment(cloud.aws.url),
      AWS_CONFIG_FILE: os.devNull,
      AWS_SHARED_CREDENTIALS_FILE: os.devNull,
      KUBECONFIG,
      // A Terraform that is run by its own path then has no login for Terraform Cloud.
      TF_CLI_CONFIG_FILE: os.devNull,
      PATH: [launchers.folder, process.env.PATH].join(path.delimiter),
      TERRAFORM_BINARY_NAME: path.join(launchers.folder, program),
      CHECKPOINT_DISABLE: "1",
      DISABLE_VERSION_CHECK: "true",
      [SANDBOX_VARIABLE]: cloud.aws.url,
    };
  }

  /** Runs a shell command in the sandbox, and returns its output. If the command fails, it rejects with that output. */
  public async run(command: string, { cwd, env }: RunOptions = {}): Promise<string> {
    const child = new Process("/bin/sh", ["-c", command], { cwd, env: { ...this.env, ...env } });
    this.running.add(child);
    const { exitCode, output } = await child.result.finally(() => this.running.delete(child));
    const text = stripVTControlCharacters(output);
    if (exitCode !== 0) throw new Error(`"${command}" failed:\n${text}`);
    return text;
  }

  /** A cluster that existed from the start, or that a stack has created. */
  public cluster(name: string): SandboxCluster {
    return new SandboxCluster(this.cloud.aws.url, name);
  }

  /** Whether the policies of a role in the sandbox allow an AWS action. Boundaries and resource policies are not evaluated. */
  public async roleAllows(
    roleArn: string,
    action: string,
    resource = "*",
    context: Record<string, string> = {},
  ): Promise<boolean> {
    const { aws } = this.cloud;
    const name = path.posix.basename(roleArn);
    return allows([...(await aws.inlineStatements(name)), ...(await aws.attachedStatements(name))], {
      action,
      resource,
      context,
    });
  }

  /** Ends every program that it started, and deletes the clusters and the states. */
  public async stop(): Promise<void> {
    await Promise.all([...this.running].map((child) => child.kill()));
    await this.launchers.stop();
    await this.cloud.stop();
  }
}
