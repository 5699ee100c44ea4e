export * from "./release-set";
export * from "./release-set-props";
