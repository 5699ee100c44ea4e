import type { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { Construct } from "constructs";
import { AwsOptions } from "../iam/options";
import { grantToRole } from "../iam/role-grant";

export const PULL_ACTIONS = ["ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"];

/** A client reads manifests during a push, to skip what is already there. */
export const PUSH_ACTIONS = [
  "ecr:BatchCheckLayerAvailability",
  "ecr:BatchGetImage",
  "ecr:CompleteLayerUpload",
  "ecr:InitiateLayerUpload",
  "ecr:PutImage",
  "ecr:UploadLayerPart",
];

export interface Grant extends AwsOptions {
  readonly kind: "Pull" | "Push";
  readonly roleName: string;
  readonly actions: string[];
  readonly resourceArn: string;
}

/** Lets a role sign in to ECR and take some actions, through an inline policy of its own. */
export function grant(scope: Construct, id: string, { actions, resourceArn, ...options }: Grant): IamRolePolicy {
  return grantToRole(scope, id, {
    ...options,
    namePrefix: `ecr-${options.kind.toLowerCase()}-`,
    statements: [
      { Effect: "Allow", Action: actions, Resource: resourceArn },
      // This action takes no resource.
      { Effect: "Allow", Action: "ecr:GetAuthorizationToken", Resource: "*" },
    ],
  });
}
