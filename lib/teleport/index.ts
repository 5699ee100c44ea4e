export { type ITeleportOperator, type TeleportChartOptions, type TeleportObjectOptions } from "./options";
export {
  type TeleportKubernetesResource,
  type TeleportRoleConditions,
  type TeleportRoleOptions,
  type TeleportRoleProps,
  TeleportRoleVersion,
  type TeleportRule,
} from "./role-props";
export { TeleportCluster, type TeleportClusterProps } from "./teleport-cluster";
export { TeleportOperator, type TeleportOperatorProps } from "./teleport-operator";
export { TeleportResource, type TeleportResourceProps } from "./teleport-resource";
export { TeleportRole } from "./teleport-role";
export { TeleportUser, type TeleportUserProps } from "./teleport-user";
