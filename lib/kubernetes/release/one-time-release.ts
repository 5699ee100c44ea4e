import { Release } from "@cdktf/provider-helm/lib/release";
import { Lazy, Token } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { oneTimeProviderOf } from "../../connection/one-time-provider";
import { hcl, nonsensitive } from "../../terraform/expression";
import { bundledChart, locateChart, WITHOUT_SCHEMA_DOWNLOADS } from "../chart-source";

/** The chart of every `Manifests`, and of the steps before and after any release. */
export const CHART = bundledChart("kubernetes");

export interface OneTimeReleaseProps {
  readonly cluster: IEksConnection;
  /** The release that this one works for. */
  readonly release: Release;
  /** A Terraform condition that is known at plan. */
  readonly when: string;
  /** A Terraform list of sentences, which the plan shows in the place of the values. */
  readonly purposes: string;
  /** A Terraform list. */
  readonly values: string;
}

/**
 * Patches objects in the name of another release, in the deploys where `when` holds.
 *
 * It is never recorded in the cluster. So the next refresh drops it from the state, and nothing is ever uninstalled.
 */
export function oneTimeRelease(scope: Construct, id: string, props: OneTimeReleaseProps): Release {
  const { cluster, release } = props;
  const once = new Release(scope, id, {
    provider: oneTimeProviderOf(cluster.helmProvider),
    // Helm writes these two on each object, as its owner.
    name: Lazy.stringValue({ produce: () => release.nameInput }),
    namespace: Lazy.stringValue({ produce: () => release.namespaceInput }),
    ...locateChart(scope, CHART),
    ...WITHOUT_SCHEMA_DOWNLOADS,
    values: Token.asList(
      hcl`concat(formatlist("# %s", ${props.purposes}), [for text in ${props.values} : sensitive(text)])`,
    ),
    timeout: Lazy.anyValue({ produce: () => release.timeoutInput }) as never,
    setWoRevision: 1,
    takeOwnership: true,
  });
  once.addOverride("count", hcl`${nonsensitive(props.when)} ? 1 : 0`);
  return once;
}
