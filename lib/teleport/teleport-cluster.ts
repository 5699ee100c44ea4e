import type { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../connection/connection-base";
import { DNS_SUBDOMAIN } from "../kubernetes/names";
import { partId } from "../terraform/errors";
import { checkLiteralOrToken, Rule } from "../terraform/validation";
import { DEFAULT_NAMESPACE, install, ITeleportOperator, podValues, TeleportChartOptions } from "./installation";
import { rolesOf } from "./objects";

export interface TeleportClusterProps extends TeleportChartOptions {
  /** The Teleport cluster's name, which is also its public address. It can never change. */
  readonly teleportClusterName: string;
}

const HOST_NAME: Rule = {
  ...DNS_SUBDOMAIN,
  problem: 'is not a host name. Use one such as "teleport.example.org", with no scheme or port.',
};

/** Installs Teleport with its operator on. It does not wait for the load balancer or the pods. */
export class TeleportCluster extends Construct implements ITerraformDependable {
  /** Pass it to roles, users and other resources. */
  public readonly operator: ITeleportOperator;

  /** The underlying resource, for overrides. */
  public readonly release: Release;

  /** The release of Teleport's CRDs, which the connection's operators share. */
  public readonly crdRelease: Release;

  constructor(scope: Construct, id: string, props: TeleportClusterProps) {
    super(scope, id);
    const { cluster, teleportClusterName: clusterName, namespace = DEFAULT_NAMESPACE } = props;
    const teleport = props.values?.enterprise
      ? podValues(this, props, "teleport-ent-distroless", "enterpriseImage")
      : podValues(this, props, "teleport-distroless");
    [this.release, this.crdRelease] = install(this, "teleport-cluster", props, {
      clusterName,
      ...teleport,
      operator: { enabled: true, installCRDs: "never", ...podValues(this, props, "teleport-operator") },
    });
    checkLiteralOrToken(this, "teleportClusterName", clusterName, HOST_NAME, this.release);
    this.operator = new BundledOperator(this, cluster, namespace);
  }

  public get fqn(): string {
    return this.release.fqn;
  }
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
