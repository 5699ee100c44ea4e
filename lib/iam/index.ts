export { DeployerPolicy, type DeployerPolicyProps } from "./deployer-policy";
export { type AwsOptions } from "./options";
