export * from "./eks-auth-map";
export * from "./mappings";
