import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { waitAfter } from "../../kubernetes/wait/wait";
import { hcl } from "../../terraform/expression";

/** EKS says that a new access entry takes "several seconds" to work. */
const SECONDS_TO_TAKE_EFFECT = 15;

/**
 * Waits until access that was granted at these times works. Neither cluster provider retries a refused request.
 *
 * @param times a Terraform list of UTC times, as the AWS provider writes them
 */
export function waitUntilEffective(scope: Construct, cluster: IEksConnection, times: string): ITerraformDependable {
  const inRfc3339 = hcl`[for time in compact(${times}) : format("%sT%sZ", substr(time, 0, 10), substr(time, 11, 8))]`;
  const latest = hcl`reverse(sort(concat(["2000-01-01T00:00:00Z"], ${inRfc3339})))[0]`;
  return waitAfter(scope, cluster, latest, SECONDS_TO_TAKE_EFFECT);
}
