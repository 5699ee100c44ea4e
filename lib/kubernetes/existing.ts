import { DataKubernetesResources } from "@cdktf/provider-kubernetes/lib/data-kubernetes-resources";
import type { Resource } from "@cdktf/provider-null/lib/resource";
import { Construct } from "constructs";
import { clusterDependencies, ClusterOptions } from "../connection/connection-base";
import { hcl, nonsensitive } from "../terraform/expression";
import { nullResource } from "../terraform/ordering";
import { precondition } from "../terraform/validation";
import { ObjectAddress } from "./manifests/object";

/** Options for a reference to a construct that another workspace declares. */
export interface ExistingOptions extends ClusterOptions {
  /**
   * Makes each plan check that the referenced construct is installed in the cluster. Set it to false if the deployer
   * lacks permission to read cluster-wide objects.
   *
   * @default true
   */
  readonly verify?: boolean;
}

/** An object that shows the construct is there, by its name or else by a label. */
export interface Evidence extends Omit<ObjectAddress, "name"> {
  readonly name?: string;
  readonly labelSelector?: string;
}

/** What `dependsOn` waits for in a reference. Unless `verify` is off, it fails while the cluster lacks `object`. */
export function existingGate(scope: Construct, options: ExistingOptions, object: Evidence): Resource {
  const dependsOn = clusterDependencies(scope, options);
  const gate = nullResource(scope, "Ready", { dependsOn });
  if (options.verify === false) return gate;

  const { name, ...type } = object;
  const found = new DataKubernetesResources(scope, "Read", {
    provider: options.cluster.kubernetesProvider,
    dependsOn,
    ...type,
    fieldSelector: name && `metadata.name=${name}`,
  });
  const where = type.namespace ? ` in "${type.namespace}"` : "";
  const what = nonsensitive(`${type.kind} "${name ?? type.labelSelector}"${where}`);
  precondition(
    scope,
    gate,
    hcl`length(${found.fqn}.objects) > 0`,
    `the cluster has no ${what}. Deploy the workspace that declares it first, and check this construct's props against the props there.`,
  );
  return gate;
}
