export * from "./aws-iam-role";
export * from "./aws-iam-role-controller";
export * from "./identity-method";
export * from "./permissions";
export * from "./pod-parts";
export * from "./service-account-role";
