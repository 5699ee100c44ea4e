export * from "./options";
export * from "./role-props";
export * from "./teleport-cluster";
export * from "./teleport-operator";
export * from "./teleport-resource";
export * from "./teleport-role";
export * from "./teleport-user";
