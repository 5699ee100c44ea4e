export * from "./lifecycle-rule";
export * from "./pull-through-cache";
export * from "./repository";
export * from "./repository-base";
export * from "./repository-props";
