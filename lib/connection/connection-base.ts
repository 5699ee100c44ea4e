import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import type { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import type { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import type { Resource } from "@cdktf/provider-null/lib/resource";
import { ITerraformDependable, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { AwsOptions } from "../iam/environment";
import { fail } from "../terraform/errors";
import { hcl } from "../terraform/expression";
import { addDependencies, DependencyOptions, nullResource } from "../terraform/ordering";

/** The way into one cluster. Depending on it means that the cluster is up and its access is granted. */
export interface IEksConnection extends IConstruct, ITerraformDependable {
  /** The cluster's name in EKS. */
  readonly clusterName: string;

  /** False only for a connection made by `fromProviders` without a name, which cannot call the EKS API. */
  readonly hasClusterName: boolean;

  /** Pass it as the `provider` of your own Kubernetes resources. */
  readonly kubernetesProvider: KubernetesProvider;

  /** Pass it as the `provider` of your own Helm releases. */
  readonly helmProvider: HelmProvider;

  /** The provider of the cluster's AWS resources, unless that is the stack's default one. */
  readonly awsProvider?: AwsProvider;

  /** False if the objects of this library's constructs are not checked for drift. */
  readonly detectDrift?: boolean;

  /** The first gate: the cluster exists, and the connection's `dependsOn` is met. Access is granted behind it. */
  readonly reachable: Resource;

  /** The second gate: access is granted too, so nodes can join. All else in the cluster waits for it. */
  readonly ready: Resource;

  /** Holds the second gate until something that grants access to the cluster is in place. */
  addAccessDependency(grant: ITerraformDependable): void;
}

/** What every construct that lives in a cluster takes. */
export interface ClusterOptions extends DependencyOptions {
  /** The cluster to deploy to. The connection must be in the same stack. */
  readonly cluster: IEksConnection;
}

/** What every kind of connection takes. */
export interface ConnectionBaseOptions extends AwsOptions {
  /**
   * Makes each plan read the objects that this library's constructs install through Helm, and the apply repair them.
   *
   * It does not affect your own `Manifests`, which have a prop of this name.
   *
   * @default true
   */
  readonly detectDrift?: boolean;
}

export interface ApiServer {
  readonly endpoint: string;
  readonly certificateAuthorityData: string;
}

/** The gates, which every kind of connection has. */
export abstract class EksConnectionBase extends Construct implements IEksConnection {
  public abstract readonly clusterName: string;
  public abstract readonly kubernetesProvider: KubernetesProvider;
  public abstract readonly helmProvider: HelmProvider;
  public readonly awsProvider?: AwsProvider;
  public readonly detectDrift?: boolean;
  public readonly reachable: Resource;
  public readonly ready: Resource;

  /**
   * The `dependsOn` that the connection was given.
   *
   * @internal
   */
  public readonly _dependsOn: ITerraformDependable[];

  /**
   * The address that was given to the connection, if it was not looked up in EKS.
   *
   * @internal
   */
  public _givenServer?: ApiServer;

  /**
   * Whether the providers can sign in before `reachable` is created.
   *
   * @internal
   */
  public _signsInAtFirstPlan = false;

  /**
   * Whether this library made the providers, and may put ephemeral values into their settings.
   *
   * @internal
   */
  public _hasEphemeralToken = false;

  protected constructor(scope: Construct, id: string, options: AwsOptions) {
    super(scope, id);
    this.awsProvider = options.awsProvider;
    this.detectDrift = (options as ConnectionBaseOptions).detectDrift ?? true;
    this._dependsOn = options.dependsOn ?? [];
    // A data source behind a resource is deferred only when that resource changes. Behind the user's
    // own dependencies, it would be deferred by any change to them.
    this.reachable = nullResource(this, "Reachable", { dependsOn: options.dependsOn });
    this.ready = nullResource(this, "Ready", {
      // `first_plan` keeps the time of the plan that created the gate. See `isFirstDeploy`.
      triggers: { reachable: this.reachable.id, first_plan: hcl`plantimestamp()` },
      lifecycle: { ignoreChanges: ['triggers["first_plan"]'] },
    });
  }

  public get hasClusterName(): boolean {
    return true;
  }

  public get fqn(): string {
    return this.ready.fqn;
  }

  public addAccessDependency(grant: ITerraformDependable): void {
    addDependencies(this.ready, [grant]);
  }
}

/** Refuses a connection that `scope` cannot use. Providers do not cross stacks. */
export function checkConnection(scope: IConstruct, cluster: IEksConnection): IEksConnection {
  if (!cluster?.node) fail(scope, "cluster is missing. Pass an EksConnection.");
  if (TerraformStack.of(cluster) !== TerraformStack.of(scope)) {
    fail(
      scope,
      `cluster "${cluster.node.path}" belongs to another stack, whose providers this one cannot use. Make an EksConnection in this stack.`,
    );
  }
  return cluster;
}

/** The `dependsOn` of a resource in the cluster: the checked connection, then the user's own. */
export function clusterDependencies(scope: IConstruct, options: ClusterOptions): ITerraformDependable[] {
  return [checkConnection(scope, options.cluster), ...(options.dependsOn ?? [])];
}
