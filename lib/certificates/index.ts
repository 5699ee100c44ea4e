export * from "./cert-manager";
export * from "./cert-manager-props";
export * from "./certificate";
export * from "./signer-ca";
export * from "./signer-ca-props";
