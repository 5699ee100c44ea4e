import { DataAwsEcrRepositories } from "@cdktf/provider-aws/lib/data-aws-ecr-repositories";
import type { EcrRepository } from "@cdktf/provider-aws/lib/ecr-repository";
import { Construct } from "constructs";
import { declareNeed } from "../iam/deployer-needs";
import { AwsEnvironment } from "../iam/environment";
import { Block, singleton } from "../terraform/blocks";
import { hcl } from "../terraform/expression";
import { requireVersion } from "../terraform/required-version";
import { EcrRepositoryProps } from "./repository-props";

/** Imports the repository if the account has one of that name, so that the plan creates it only otherwise. */
export function adoptIfPresent(scope: Construct, repository: EcrRepository, props: EcrRepositoryProps): void {
  const { awsProvider, name } = props;
  const existing = singleton(
    AwsEnvironment.of(scope, awsProvider),
    "EcrRepositories",
    (environment, id) => new DataAwsEcrRepositories(environment, id, { provider: awsProvider }),
  );
  const for_each = hcl`setintersection(${existing.names}, [${name}])`;
  new Block(scope, "Import", () => ({
    import: [
      { for_each, id: "${each.value}", to: `${repository.terraformResourceType}.${repository.friendlyUniqueId}` },
    ],
  }));

  requireVersion(scope, false);
  declareNeed(scope, {
    awsProvider,
    actions: ["ecr:DescribeRepositories"],
    resources: [{ service: "ecr", resource: "repository/*" }],
  });
}
