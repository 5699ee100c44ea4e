import { join } from "node:path";
import { ITerraformDependable } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { checkConnection, ClusterOptions, IEksConnection } from "../connection/connection-base";
import { ChartSource, overrideChart } from "../kubernetes/chart-source";
import { HelmChart } from "../kubernetes/helm-chart";
import { fail, partId } from "../terraform/errors";
import { registerUnique, singleton } from "../terraform/registry";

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

export const DEFAULT_NAMESPACE = "teleport";

const PINNED = { repository: "https://charts.releases.teleport.dev", version: "18.10.1" };
const OPERATOR_CHART = "teleport-operator";

/**
 * Installs one of Teleport's charts without waiting, since Helm would wait for a load balancer and a volume.
 * The CRDs do need waiting for, so they are a release of their own, which also outlasts the operator on destroy.
 */
export function install(
  scope: Construct,
  name: "teleport-cluster" | "teleport-operator",
  options: TeleportChartOptions,
  values: Record<string, unknown>,
): HelmChart {
  const { namespace = DEFAULT_NAMESPACE, dependsOn = [] } = options;
  const cluster = checkConnection(scope, options.cluster);
  registerUnique(
    scope,
    cluster,
    `the Teleport operator of namespace "${namespace}"`,
    "Give one of them another namespace.",
  );

  const chart = overrideChart({ ...PINNED, name }, options.chart);
  const crdChart = name === OPERATOR_CHART ? chart : operatorChartBeside(chart);
  const crds = singleton(
    cluster,
    "TeleportCrds",
    (_, id) => new TeleportCrds(cluster, partId(cluster, id, scope), crdChart),
  );
  // Without the login, which a message must not print.
  const [ours, theirs] = [crdChart, crds.source].map((source) =>
    JSON.stringify(source, ["repository", "name", "version", "path"]),
  );
  if (ours !== theirs) {
    fail(
      scope,
      `chart ${ours} differs from that of the cluster's other Teleport, ${theirs}, but they share their CRDs. Use one source and version.`,
    );
  }

  const installed = new HelmChart(scope, partId(scope, "Chart"), {
    cluster,
    name,
    namespace,
    chart,
    values,
    wait: false,
    dependsOn: [crds, ...dependsOn],
  });
  if (options.values) installed.addValues(options.values);
  return installed;
}

function operatorChartBeside({ path, ...remote }: ChartSource): ChartSource {
  return path === undefined ? { ...remote, name: OPERATOR_CHART } : { path: join(path, "charts", OPERATOR_CHART) };
}

class TeleportCrds extends HelmChart {
  constructor(
    cluster: IEksConnection,
    id: string,
    public readonly source: ChartSource,
  ) {
    super(cluster, id, {
      cluster,
      name: "teleport-crds",
      namespace: "kube-system",
      chart: source,
      values: { enabled: false, installCRDs: "always" },
    });
  }
}
