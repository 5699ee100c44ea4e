import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import type { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import type { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import type { Resource } from "@cdktf/provider-null/lib/resource";
import { ITerraformDependable, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { AwsOptions } from "../iam/environment";
import { fail } from "../terraform/errors";
import { hcl } from "../terraform/expression";
import { checkFramework } from "../terraform/fork-check";
import { addDependencies, DependencyOptions, nullResource } from "../terraform/ordering";

/**
 * A connection to one cluster. List it in `dependsOn` to wait until the cluster exists and its `EksAuthMap`s are
 * applied.
 */
export interface IEksConnection extends IConstruct, ITerraformDependable {
  /** The cluster's name in EKS. */
  readonly clusterName: string;

  /**
   * Whether `clusterName` is available. It is false only after `fromProviders` without a name. Such a connection cannot
   * call the EKS API.
   */
  readonly hasClusterName: boolean;

  /** The cluster's Kubernetes provider. Pass it as the `provider` of your own Kubernetes resources. */
  readonly kubernetesProvider: KubernetesProvider;

  /** The cluster's Helm provider. Pass it as the `provider` of your own Helm releases. */
  readonly helmProvider: HelmProvider;

  /** The provider for the cluster's AWS resources. Undefined means the stack's default AWS provider. */
  readonly awsProvider?: AwsProvider;

  /** Whether plans check the objects of this library's constructs for drift. Undefined means true. */
  readonly detectDrift?: boolean;

  /**
   * A resource that is created once the cluster exists and the connection's `dependsOn` is met. Resources that grant
   * access depend on it.
   */
  readonly reachable: Resource;

  /**
   * A resource that is created after `reachable`, once access is granted and nodes can join. This library's other
   * resources in the cluster depend on it.
   */
  readonly ready: Resource;

  /** Makes `ready` wait for a resource that grants access to the cluster. */
  addAccessDependency(grant: ITerraformDependable): void;
}

/** Options for a construct that deploys to a cluster. */
export interface ClusterOptions extends DependencyOptions {
  /** The cluster to deploy to. The connection must be in the same stack. */
  readonly cluster: IEksConnection;
}

/** Options that all kinds of connection share. */
export interface ConnectionBaseOptions extends AwsOptions {
  /**
   * Detects drift in the objects that this library's constructs install through Helm. Each plan shows the differences,
   * and the apply repairs them.
   *
   * This does not affect your own `Manifests`, which have their own `detectDrift` prop.
   *
   * @default true
   */
  readonly detectDrift?: boolean;
}

export interface ApiServer {
  readonly endpoint: string;
  readonly certificateAuthorityData: string;
}

/** The base class of all connections. It creates the `reachable` and `ready` resources. */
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
    checkFramework(this);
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
      `cluster "${cluster.node.path}" belongs to another stack, whose providers this stack cannot use. Make an EksConnection in this stack.`,
    );
  }
  return cluster;
}

/** The `dependsOn` of a resource in the cluster: the checked connection, then the user's own. */
export function clusterDependencies(scope: IConstruct, options: ClusterOptions): ITerraformDependable[] {
  return [checkConnection(scope, options.cluster), ...(options.dependsOn ?? [])];
}
