import type { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../connection/connection-base";
import { DNS_SUBDOMAIN } from "../kubernetes/names";
import { mergeValues } from "../kubernetes/values";
import { partId, warn } from "../terraform/errors";
import { registerUnique } from "../terraform/registry";
import { checkLiteralOrToken, Rule } from "../terraform/validation";
import { DEFAULT_NAMESPACE, install, ITeleportOperator, podValues, TeleportChartOptions } from "./installation";
import { rolesOf } from "./objects";

export interface TeleportClusterProps extends TeleportChartOptions {
  /** The Teleport cluster's name, which is also its public address. It can never change. */
  readonly teleportClusterName: string;

  /**
   * The storage class of the volume that holds Teleport's data, such as `gp2`. It needs the EBS CSI driver, and cannot change later.
   *
   * @default - the cluster's default class. EKS has had none since 1.30, and the volume then never binds.
   */
  readonly storageClassName?: string;
}

const HOST_NAME: Rule = {
  ...DNS_SUBDOMAIN,
  problem: 'is not a host name. Use one such as "teleport.example.org", with no scheme or port.',
};

/** Installs Teleport with its operator enabled. The apply does not wait for the load balancer or the pods. */
export class TeleportCluster extends Construct implements ITerraformDependable {
  /** The bundled operator. Pass it as the `operator` of a `TeleportRole`, `TeleportUser` or `TeleportResource`. */
  public readonly operator: ITeleportOperator;

  /** The underlying resource, for overrides. */
  public readonly release: Release;

  /** The release of Teleport's CRDs, which the connection's operators share. */
  public readonly crdRelease: Release;

  constructor(scope: Construct, id: string, props: TeleportClusterProps) {
    super(scope, id);
    const {
      cluster,
      teleportClusterName: clusterName,
      namespace = DEFAULT_NAMESPACE,
      storageClassName,
      values = {},
    } = props;
    const teleport = values.enterprise
      ? podValues(this, props, "teleport-ent-distroless", "enterpriseImage")
      : podValues(this, props, "teleport-distroless");
    [this.release, this.crdRelease] = install(this, "teleport-cluster", props, {
      clusterName,
      ...teleport,
      persistence: storageClassName === undefined ? undefined : { storageClassName },
      operator: { enabled: true, installCRDs: "never", ...podValues(this, props, "teleport-operator") },
    });
    checkLiteralOrToken(this, "teleportClusterName", clusterName, HOST_NAME, this.release);
    if (storageClassName !== undefined)
      checkLiteralOrToken(this, "storageClassName", storageClassName, DNS_SUBDOMAIN, this.release);
    else if (lacksStorageClass(values)) {
      warn(
        this,
        "storageClassName is not set. EKS has had no default class since 1.30, so Teleport's volume may never bind, although the deploy succeeds. Set storageClassName, such as gp2.",
      );
    }
    if ((values.rbac as { create?: unknown } | undefined)?.create !== false) {
      registerUnique(
        this,
        cluster,
        "the ClusterRole of a TeleportCluster",
        "A Kubernetes cluster holds one TeleportCluster. Keep one.",
      );
    }
    this.operator = new BundledOperator(this, cluster, namespace);
  }

  public get fqn(): string {
    return this.release.fqn;
  }
}

/** In the chart's cloud modes, Teleport keeps its data in a database. */
function lacksStorageClass(values: Record<string, unknown>): boolean {
  const { chartMode, persistence } = mergeValues(values, values.auth as Record<string, unknown> | undefined);
  const { enabled, existingClaimName, storageClassName } = (persistence ?? {}) as Record<string, unknown>;
  const hasVolume = enabled !== false && !existingClaimName && !["aws", "gcp", "azure"].includes(String(chartMode));
  return hasVolume && !storageClassName;
}

class BundledOperator extends Construct implements ITeleportOperator {
  public readonly fqn: string;

  constructor(
    teleport: TeleportCluster,
    public readonly cluster: IEksConnection,
    public readonly namespace: string,
  ) {
    super(teleport, partId(teleport, "Operator"));
    this.fqn = teleport.fqn;
    rolesOf(this);
  }
}
