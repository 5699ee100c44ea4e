import { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { declareNeed } from "../iam/deployer-needs";
import { ROLE_NAME } from "../iam/names";
import { AwsOptions } from "../iam/options";
import { policyDocument } from "../iam/policy-document";
import { check } from "../terraform/checks";
import { fail } from "../terraform/errors";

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
export function grant(scope: Construct, id: string, props: Grant): IamRolePolicy {
  const { kind, roleName, awsProvider } = props;
  if (Token.isUnresolved(id))
    fail(scope, `the id of grant${kind} is a token. Pass a fixed id first, then the role's name.`);
  if (scope.node.tryFindChild(`${kind}-${id}`)) fail(scope, `grant${kind} already has the id "${id}". Choose another.`);

  const policy = new IamRolePolicy(scope, `${kind}-${id}`, {
    provider: awsProvider,
    dependsOn: props.dependsOn,
    role: roleName,
    namePrefix: `ecr-${kind.toLowerCase()}-`,
    policy: policyDocument([
      { Effect: "Allow", Action: props.actions, Resource: props.resourceArn },
      // This action takes no resource.
      { Effect: "Allow", Action: "ecr:GetAuthorizationToken", Resource: "*" },
    ]),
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
