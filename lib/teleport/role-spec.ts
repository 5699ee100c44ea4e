import { Token } from "cdktf";
import { mergeValues } from "../cluster/values";
import { InputError } from "../terraform/errors";
import { isPlainMap } from "../terraform/text";
import { TeleportRoleConditions, TeleportRoleProps, TeleportRoleVersion } from "./role-props";

/** Every kind that a V7 role knows. V8 takes the plural of any resource instead. */
const V7_KINDS = [
  ...["pod", "secret", "configmap", "namespace", "service", "serviceaccount", "kube_node", "persistentvolume"],
  ...["persistentvolumeclaim", "deployment", "replicaset", "statefulset", "daemonset", "cronjob", "job", "ingress"],
  ...["clusterrole", "kube_role", "clusterrolebinding", "rolebinding", "certificatesigningrequest"],
];

/** A role's `spec` in Teleport's spelling, with no field that its version lacks. */
export function roleSpec(
  { allow, deny, options, spec }: TeleportRoleProps,
  version: TeleportRoleVersion,
): Record<string, unknown> {
  const typed = {
    allow: allow && conditions(allow),
    deny: deny && conditions(deny),
    options: options && { max_session_ttl: options.maxSessionTtl },
  };
  const merged = mergeValues(typed, spec);
  for (const side of ["allow", "deny"]) {
    const resources = isPlainMap(merged[side]) ? merged[side].kubernetes_resources : undefined;
    if (resources !== undefined) checkResources(`${side}.kubernetesResources`, resources, version);
  }
  return merged;
}

function conditions(given: TeleportRoleConditions): Record<string, unknown> {
  return {
    logins: given.logins,
    node_labels: given.nodeLabels,
    kubernetes_groups: given.kubernetesGroups,
    kubernetes_users: given.kubernetesUsers,
    kubernetes_labels: given.kubernetesLabels,
    kubernetes_resources: given.kubernetesResources?.map(({ apiGroup, name = "*", ...rest }) => ({
      ...rest,
      name,
      api_group: apiGroup,
    })),
    rules: given.rules,
  };
}

function checkResources(prop: string, resources: unknown, version: TeleportRoleVersion): void {
  if (version === TeleportRoleVersion.V5) throw new InputError(`${prop} is not in a V5 role. Use version V7 or V8.`);
  if (!Array.isArray(resources)) return;
  resources.forEach((resource, index) => {
    const problem = isPlainMap(resource) && problemWith(String(resource.kind), resource.api_group, version);
    if (problem) throw new InputError(`${prop}[${index}].${problem}`);
  });
}

function problemWith(kind: string, apiGroup: unknown, version: TeleportRoleVersion): string | undefined {
  const isV7 = version === TeleportRoleVersion.V7;
  if (isV7 && apiGroup !== undefined) return "apiGroup is not in a V7 role. Remove it, or use version V8.";
  if (kind === "*" || Token.isUnresolved(kind) || isV7 === V7_KINDS.includes(kind)) return undefined;
  return isV7
    ? `kind "${kind}" is not a kind of a V7 role. Use one of ${V7_KINDS.join(", ")}, or version V8.`
    : `kind "${kind}" is V7's spelling. Use the resource's plural, as in "pods", or version V7.`;
}
