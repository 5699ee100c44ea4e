export { DeployerPolicy, type DeployerPolicyProps } from "./deployer-policy";
export { type AwsOptions } from "./environment";
export { type PolicyStatement, type RoleOptions, type RoleSettings } from "./role-options";
