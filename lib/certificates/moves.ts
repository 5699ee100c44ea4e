import type { Release } from "@cdktf/provider-helm/lib/release";
import { Construct } from "constructs";
import { IEksConnection } from "../connection/connection-base";
import { readLiveObjects } from "../kubernetes/manifests/live-objects";
import { ObjectAddress } from "../kubernetes/manifests/object";
import { warnUnless } from "../terraform/blocks";
import { hcl, local, nonsensitive } from "../terraform/expression";
import { precondition } from "../terraform/validation";
import { API_VERSION } from "./objects";

// A CA's key is in a Secret in cert-manager's namespace. In another namespace, cert-manager makes a new key.

/** Stops a plan that would uninstall cert-manager and then fail to install it, because its CRDs name the old namespace. */
export function refuseMove(scope: Construct, cluster: IEksConnection, namespace: string, release: Release): void {
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    name: "certificaterequests.cert-manager.io",
  };
  const installedIn = releaseNamespaceOf(scope, cluster, crd, namespace);
  precondition(
    scope,
    release,
    hcl`${installedIn} == ${namespace}`,
    `namespace is "${nonsensitive(namespace)}", but cert-manager was installed in "${installedIn}". To move it and keep every CA, also set adoptExisting: true and clusterResourceNamespace: "${installedIn}", and keep that namespace. If something else manages that cert-manager, use CertManager.existing.`,
  );
}

/**
 * Warns when a CA changes namespace. It is not an error, because checking for a copy of the Secret would read the key.
 */
export function warnOfCaMove(
  scope: Construct,
  cluster: IEksConnection,
  ca: { issuerName: string; secretName: string; namespace: string },
): void {
  const issuer = { apiVersion: API_VERSION, kind: "ClusterIssuer", name: ca.issuerName };
  const storedIn = releaseNamespaceOf(scope, cluster, issuer, ca.namespace);
  warnUnless(
    scope,
    "CaStays",
    hcl`${storedIn} == ${ca.namespace}`,
    `the CA moves from the namespace "${storedIn}" to "${nonsensitive(ca.namespace)}". Copy its Secret "${nonsensitive(ca.secretName)}" there before you apply. Otherwise the CA gets a new key, which no client trusts.`,
  );
}

/** The namespace of the Helm release that a live, cluster-wide object belongs to, or else `expected`. */
function releaseNamespaceOf(
  parent: Construct,
  cluster: IEksConnection,
  object: ObjectAddress,
  expected: string,
): string {
  const scope = new Construct(parent, "Move");
  const live = readLiveObjects(scope, cluster, expected, () => [{ ...object, namespace: expected, labelSelector: "" }]);
  const found = hcl`try(${live}[0].metadata.annotations["meta.helm.sh/release-namespace"], ${expected})`;
  return local(scope, "Namespace", nonsensitive(found));
}
