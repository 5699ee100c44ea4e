import { DataHelmTemplate } from "@cdktf/provider-helm/lib/data-helm-template";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { onceClusterExists } from "../../connection/first-plan";
import { hcl, local } from "../../terraform/expression";
import { bundledChart, locateChart } from "../chart-source";

/**
 * A data source whose read ends some seconds after `time`. For a time in the past, as in every later plan, it returns at once.
 *
 * None of our providers has a resource that sleeps. So the wait is a chart, which Helm renders without contacting the cluster.
 *
 * @param time in RFC 3339
 */
export function waitAfter(scope: Construct, cluster: IEksConnection, time: string, seconds: number): DataHelmTemplate {
  const deadline = onceClusterExists(cluster, hcl`timeadd(${time}, ${`${seconds}s`})`);
  return new DataHelmTemplate(scope, "Wait", {
    provider: cluster.helmProvider,
    name: "wait",
    ...locateChart(scope, bundledChart("kubernetes/wait")),
    values: [hcl`jsonencode({ deadline = ${local(scope, "Deadline", deadline)} })`],
  });
}
