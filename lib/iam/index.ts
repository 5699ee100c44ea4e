export * from "./deployer-policy";
export * from "./options";
