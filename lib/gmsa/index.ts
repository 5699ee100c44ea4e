export * from "./credential-spec";
export * from "./credential-spec-props";
export * from "./webhook";
export * from "./webhook-props";
