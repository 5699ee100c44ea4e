import { DataHelmTemplate } from "@cdktf/provider-helm/lib/data-helm-template";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { onceClusterExists } from "../../connection/first-plan";
import { bundledChart, locateChart } from "../../kubernetes/chart-source";
import { hcl, local } from "../../terraform/expression";

/** EKS says that a new access entry takes "several seconds" to work. */
const SECONDS_TO_TAKE_EFFECT = 15;

/**
 * A data source whose read ends once access that was granted at these times works.
 * For times in the past, as in every later plan, it returns at once.
 *
 * Neither cluster provider retries a refused request, and none of our providers has a resource that
 * sleeps. So the wait is a chart, which Helm renders without contacting the cluster.
 *
 * @param times a Terraform list of UTC times, as the AWS provider writes them
 */
export function waitUntilEffective(scope: Construct, cluster: IEksConnection, times: string): DataHelmTemplate {
  const inRfc3339 = hcl`[for time in compact(${times}) : format("%sT%sZ", substr(time, 0, 10), substr(time, 11, 8))]`;
  const latest = hcl`reverse(sort(concat(["2000-01-01T00:00:00Z"], ${inRfc3339})))[0]`;
  const deadline = onceClusterExists(cluster, hcl`timeadd(${latest}, ${`${SECONDS_TO_TAKE_EFFECT}s`})`);
  return new DataHelmTemplate(scope, "Wait", {
    provider: cluster.helmProvider,
    name: "wait-for-access-entry",
    ...locateChart(scope, bundledChart("auth/access-entries")),
    values: [hcl`jsonencode({ deadline = ${local(scope, "Deadline", deadline)} })`],
  });
}
