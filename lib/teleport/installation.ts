import { join } from "node:path";
import { Construct } from "constructs";
import { overrideChart } from "../cluster/chart-location";
import { ChartSource } from "../cluster/chart-source";
import { claim } from "../cluster/claims";
import { checkConnection, IEksConnection } from "../cluster/connection-base";
import { HelmChart } from "../cluster/helm-chart";
import { singleton } from "../terraform/blocks";
import { fail } from "../terraform/errors";
import { TeleportChartOptions } from "./options";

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
  claim(scope, cluster, `the Teleport operator of namespace "${namespace}"`, "Give one of them another namespace.");

  const chart = overrideChart({ ...PINNED, name }, options.chart);
  const crdChart = name === OPERATOR_CHART ? chart : operatorChartBeside(chart);
  const crds = singleton(cluster, "TeleportCrds", (_, id) => new TeleportCrds(cluster, id, crdChart));
  if (JSON.stringify(crds.source) !== JSON.stringify(crdChart)) {
    fail(
      scope,
      `chart ${JSON.stringify(crdChart)} differs from that of the cluster's other Teleport, ${JSON.stringify(crds.source)}, but they share their CRDs. Use one source and version.`,
    );
  }

  const installed = new HelmChart(scope, "Chart", {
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

function operatorChartBeside({ path, repository, version }: ChartSource): ChartSource {
  return path === undefined
    ? { repository, name: OPERATOR_CHART, version }
    : { path: join(path, "charts", OPERATOR_CHART) };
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
