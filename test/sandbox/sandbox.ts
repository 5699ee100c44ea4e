import * as path from "node:path";
import { Cloud } from "./cloud";
import { Purpose } from "./cluster/control-plane";
import { OCI_HOSTS, OciRegistry } from "./oci-registry";
import { installPrograms, providerFiles } from "./programs";
import { Json } from "./support/http";
import { upstreamPath } from "./support/paths";
import { workerEnvironment } from "./terraform/environment";
import { borrowFromPool, ProviderPool } from "./terraform/providers/pool";
import { StateStore } from "./terraform/state-store";
import { Workspace, WorkspaceOptions } from "./terraform/workspace";
import { TestCluster } from "./test-cluster";

export interface SandboxOptions {
  /**
   * Starts the cluster named "sandbox". Any other cluster starts on first use.
   *
   * @default true
   */
  readonly cluster?: boolean;
}

/** For this repository's tests: a cluster named "sandbox", an OCI registry, and no way to the internet. */
export class Sandbox extends Cloud<TestCluster> {
  public cluster!: TestCluster;
  public ociRegistry!: OciRegistry;
  /** The whole environment in which Terraform runs. */
  public environment!: Record<string, string>;
  public providers!: ProviderPool;
  public states!: StateStore;

  private readonly workspaces: Workspace[] = [];

  constructor(purpose?: Purpose) {
    super((name, folder) => TestCluster.start(name, folder, purpose) as Promise<TestCluster>);
  }

  /** Every chart comes from the sandbox's Helm repository, unless the OCI registry serves its host. */
  public readonly standInFor = ({ repository }: Json): Json =>
    repository && !Object.values(OCI_HOSTS).includes(repository.split("/")[2])
      ? { repository: this.helmRepository.url }
      : undefined;

  public async start({ cluster = true }: SandboxOptions = {}): Promise<this> {
    installPrograms();
    // Upstream's schemas replace the stand-ins' own, where they are at hand. Karpenter's go into karpenter-crd too.
    await this.open(cluster ? ["sandbox"] : [], (chart) => upstreamPath(chart.replace(/-crd$/, "")));
    this.ociRegistry = await OciRegistry.start(this.home, this.helmRepository);
    this.environment = {
      ...workerEnvironment(this.home, this.aws.url, { shortcutFor: borrowFromPool }),
      ...this.ociRegistry.environment,
    };
    this.providers = new ProviderPool(providerFiles(), this.temporary.make("pool"));
    this.states = await StateStore.start();
    if (cluster) this.cluster = await this.controlPlane("sandbox");
    return this;
  }

  /** A new, empty Terraform state. */
  public workspace(options: WorkspaceOptions = {}): Workspace {
    const workspace = new Workspace(this, options);
    this.workspaces.push(workspace);
    return workspace;
  }

  public async stop(): Promise<void> {
    await Promise.all(this.workspaces.map((workspace) => workspace.kill()));
    await Promise.allSettled([this.providers?.stop(), this.states?.stop(), this.ociRegistry?.stop()]);
    await super.stop();
  }
}

/** Set while `shareSandbox` loads its suites. */
let shared: Sandbox | undefined;

/** A sandbox that runs for the length of the enclosing Jest file or `describe`, or the one that a suite shares. */
export function useSandbox(options?: SandboxOptions): Sandbox {
  if (shared) return shared;
  const sandbox = new Sandbox();
  beforeAll(() => sandbox.start(options));
  afterAll(() => sandbox.stop());
  return sandbox;
}

/**
 * Runs several files of tests, one after another, against one sandbox. That is safe for files that change nothing but
 * what `reset` undoes.
 */
export function shareSandbox(suites: string[], reset: (sandbox: Sandbox) => Promise<void>): void {
  const sandbox = (shared = useSandbox());
  for (const suite of suites) {
    describe(path.basename(suite, ".suite"), () => {
      beforeAll(() => reset(sandbox));
      jest.requireActual(suite);
    });
  }
  shared = undefined;
}
