import { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { Construct } from "constructs";
import { grantId } from "../terraform/child-id";
import { checkLiteralOrToken } from "../terraform/validation";
import { declarePermission } from "./deployer-permissions";
import { AwsOptions } from "./environment";
import { ROLE_NAME } from "./names";
import { policyDocument, Statement } from "./policy-document";

export interface InlinePolicy extends AwsOptions {
  readonly roleName: string;
  /** Starts the policy's name in IAM. */
  readonly namePrefix: string;
  /** A function, for statements that are complete only at synth. */
  readonly statements: Statement[] | (() => Statement[]);
}

export function inlinePolicy(scope: Construct, id: string, policy: InlinePolicy): IamRolePolicy {
  return new IamRolePolicy(scope, id, {
    provider: policy.awsProvider,
    dependsOn: policy.dependsOn,
    role: policy.roleName,
    namePrefix: policy.namePrefix,
    policy: policyDocument(policy.statements),
  });
}

export interface RoleGrant extends InlinePolicy {
  /** The method's name after "grant", such as `Pull`. */
  readonly kind: string;
}

/** Gives a role that is declared elsewhere an inline policy of its own. */
export function grantToRole(scope: Construct, id: string, grant: RoleGrant): IamRolePolicy {
  const { roleName, awsProvider } = grant;
  const policy = inlinePolicy(scope, grantId(scope, grant.kind, id), grant);
  checkLiteralOrToken(scope, "roleName", roleName, ROLE_NAME, policy);
  declarePermission(policy, {
    awsProvider,
    actions: ["iam:DeleteRolePolicy", "iam:GetRolePolicy", "iam:PutRolePolicy"],
    // The role's path is part of its ARN, but not of its name.
    resources: [`role/${roleName}`, `role/*/${roleName}`].map((resource) => ({ service: "iam", resource })),
  });
  return policy;
}
