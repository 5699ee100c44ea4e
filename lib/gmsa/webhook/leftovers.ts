import { RBAC_GROUP } from "../../kubernetes/rbac";
import { UPSTREAM_NAME } from "../names";

// Helm deletes any object of a hook's name before it creates the hook, and the hook once it has
// succeeded. So an empty hook removes an object whether or not it is there, with no program to run.
const REMOVE = {
  "helm.sh/hook": "post-install,post-upgrade",
  "helm.sh/hook-delete-policy": "before-hook-creation,hook-succeeded",
};

/** Helm hooks that delete what upstream's script installed, once the API server calls our pods instead. */
export function leftoverRemovers(namespace: string): Record<string, unknown>[] {
  const roleName = `${namespace}-${UPSTREAM_NAME}-rbac-role`;
  const bindingName = `${namespace}-${UPSTREAM_NAME}-binding-to-${roleName}`;
  const metadata = { name: UPSTREAM_NAME, namespace, annotations: REMOVE };
  const labels = { app: UPSTREAM_NAME };
  const template = { metadata: { labels }, spec: { containers: [{ name: "none", image: "none" }] } };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { replicas: 0, selector: { matchLabels: labels }, template },
    },
    { apiVersion: "v1", kind: "Service", metadata, spec: { clusterIP: "None" } },
    { apiVersion: "v1", kind: "Secret", metadata },
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: `${RBAC_GROUP}/v1`, kind: "ClusterRole", metadata: { name: roleName, annotations: REMOVE } },
    {
      apiVersion: `${RBAC_GROUP}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name: bindingName, annotations: REMOVE },
      roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: roleName },
    },
  ];
}
