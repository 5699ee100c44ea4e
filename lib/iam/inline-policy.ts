import { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { Construct } from "constructs";
import { grantId } from "../terraform/grant-id";
import { check } from "../terraform/validation";
import { declareNeed } from "./deployer-permissions";
import { AwsOptions } from "./environment";
import { ROLE_NAME } from "./names";
import { policyDocument, Statement } from "./policy-document";

export interface RoleGrant extends AwsOptions {
  /** The method's name after "grant", such as `Pull`. */
  readonly kind: string;
  readonly roleName: string;
  /** Starts the policy's name in IAM. */
  readonly namePrefix: string;
  readonly statements: Statement[];
}

/** Gives a role that is declared elsewhere an inline policy of its own. */
export function grantToRole(scope: Construct, id: string, grant: RoleGrant): IamRolePolicy {
  const { roleName, awsProvider } = grant;
  const policy = new IamRolePolicy(scope, grantId(scope, grant.kind, id), {
    provider: awsProvider,
    dependsOn: grant.dependsOn,
    role: roleName,
    namePrefix: grant.namePrefix,
    policy: policyDocument(grant.statements),
  });
  check(scope, "roleName", roleName, ROLE_NAME, policy);
  declareNeed(policy, {
    awsProvider,
    actions: ["iam:DeleteRolePolicy", "iam:GetRolePolicy", "iam:PutRolePolicy"],
    // The role's path is part of its ARN, but not of its name.
    resources: [`role/${roleName}`, `role/*/${roleName}`].map((resource) => ({ service: "iam", resource })),
  });
  return policy;
}
