import { ITerraformDependable } from "cdktf";
import { IConstruct } from "constructs";
import { ChartSource } from "../cluster/chart-source";
import { ClusterOptions, IEksConnection } from "../cluster/connection-base";
import { DependencyOptions } from "../terraform/options";

/** A running Teleport operator. Depending on it means that its CRDs are there. */
export interface ITeleportOperator extends IConstruct, ITerraformDependable {
  readonly cluster: IEksConnection;

  /** The only namespace that the operator watches. */
  readonly namespace: string;
}

/** What both of Teleport's charts take. */
export interface TeleportChartOptions extends ClusterOptions {
  /**
   * The namespace, which is created if it is absent. A namespace holds one operator.
   *
   * @default "teleport"
   */
  readonly namespace?: string;

  /**
   * Overrides the chart's source. The CRDs follow it.
   *
   * @default - version 18.10.1 from Teleport's repository
   */
  readonly chart?: ChartSource;

  /**
   * More chart values, merged last.
   *
   * @default - the chart's own
   */
  readonly values?: Record<string, unknown>;
}

/** What every object of the operator takes. */
export interface TeleportObjectOptions extends DependencyOptions {
  /** The operator that carries it to Teleport. The object lands in its namespace. */
  readonly operator: ITeleportOperator;

  /** Its name in Teleport and in Kubernetes, so a DNS subdomain. */
  readonly name: string;

  /**
   * Fields in Teleport's own spelling, merged last.
   *
   * @default - only the typed fields
   */
  readonly spec?: Record<string, unknown>;
}
