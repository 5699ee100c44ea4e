export {
  AwsIamRoleController,
  type AwsIamRoleControllerProps,
  type IAwsIamRoleController,
} from "./aws-iam-role-controller";
export { AwsIamRole, type AwsIamRoleProps } from "./aws-iam-role";
export { IdentityMethod, type IdentityOptions } from "./identity-method";
export { type PolicyStatement, type RoleOptions } from "./permissions";
export {
  AwsSdk,
  type CredentialsMount,
  type CredentialsSecret,
  type CredentialsVolume,
  type EnvironmentVariable,
} from "./pod-parts";
export { ServiceAccountRole, type ServiceAccountRoleProps } from "./service-account-role";
