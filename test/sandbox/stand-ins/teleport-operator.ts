import { keyOf, KubernetesClient } from "../cluster/client";
import { Json } from "../support/http";

export const FINALIZER = "resources.teleport.dev/deletion";

export const TELEPORT_TYPES = {
  roleV5: "resources.teleport.dev/v5/TeleportRole",
  roleV7: "resources.teleport.dev/v1/TeleportRoleV7",
  roleV8: "resources.teleport.dev/v1/TeleportRoleV8",
  user: "resources.teleport.dev/v2/TeleportUser",
  token: "resources.teleport.dev/v2/TeleportProvisionToken",
};

/** Stands in for the Teleport operator: it holds each object with a finalizer, and a role for as long as a user has it. */
export async function reconcileTeleport(kube: KubernetesClient): Promise<void> {
  const operators = (await kube.list("v1/ConfigMap")).filter(({ metadata }) => metadata.name === "teleport-operator");
  for (const { metadata } of operators) {
    const users = await kube.list(TELEPORT_TYPES.user, metadata.namespace);
    const isHeld = (role: Json) => users.some(({ spec }) => spec.roles.includes(role.metadata.name));

    for (const type of Object.values(TELEPORT_TYPES)) {
      for (const object of await kube.list(type, metadata.namespace)) {
        const isWanted = !object.metadata.deletionTimestamp || (type.includes("Role") && isHeld(object));
        if (isWanted === Boolean(object.metadata.finalizers?.length)) continue;
        await kube.patch(type, keyOf(object), { metadata: { finalizers: isWanted ? [FINALIZER] : null } });
      }
    }
  }
}
