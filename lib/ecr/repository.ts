import { DataAwsEcrRepository } from "@cdktf/provider-aws/lib/data-aws-ecr-repository";
import { EcrLifecyclePolicy } from "@cdktf/provider-aws/lib/ecr-lifecycle-policy";
import { EcrRepository as Repository } from "@cdktf/provider-aws/lib/ecr-repository";
import { EcrRepositoryPolicy } from "@cdktf/provider-aws/lib/ecr-repository-policy";
import { Lazy } from "cdktf";
import { Construct } from "constructs";
import { declareNeed } from "../iam/deployer-needs";
import { AwsEnvironment } from "../iam/environment";
import { ACCOUNT_ID } from "../iam/names";
import { AwsOptions } from "../iam/options";
import { policyDocument, Statement } from "../iam/policy-document";
import { singleton } from "../terraform/blocks";
import { check } from "../terraform/checks";
import { hcl, readyAfter } from "../terraform/expression";
import { verbatim } from "../terraform/text";
import { adoptIfPresent } from "./adoption";
import { PULL_ACTIONS } from "./grants";
import { checkLifecycleRule, lifecyclePolicy } from "./lifecycle-policy";
import { EcrLifecycleRule } from "./lifecycle-rule";
import { KMS_KEY_ARN, ORGANIZATION_ID, REPOSITORY_NAME } from "./names";
import { EcrRepositoryBase, IEcrRepository } from "./repository-base";
import { EcrRepositoryProps } from "./repository-props";

/** An ECR repository, with immutable tags and scanning unless you turn them off. */
export class EcrRepository extends EcrRepositoryBase {
  /** Refers to a repository that this stack does not manage. The plan fails if there is none. */
  public static fromName(
    scope: Construct,
    id: string,
    repositoryName: string,
    options: AwsOptions = {},
  ): IEcrRepository {
    return new ExistingRepository(scope, id, repositoryName, options);
  }

  /** The underlying resource, for overrides. */
  public readonly repository: Repository;
  public readonly repositoryName: string;
  public readonly repositoryArn: string;
  public readonly repositoryUrl: string;
  public readonly fqn: string;

  private readonly rules: EcrLifecycleRule[] = [];
  private readonly accountIds = new Set<string>();
  private readonly organizationIds = new Set<string>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: EcrRepositoryProps,
  ) {
    super(scope, id, props);
    const { kmsKeyArn } = props;
    this.repository = new Repository(this, "Repository", {
      provider: props.awsProvider,
      dependsOn: props.dependsOn,
      name: props.name,
      imageTagMutability: (props.immutableTags ?? true) ? "IMMUTABLE" : "MUTABLE",
      imageScanningConfiguration: { scanOnPush: props.scanOnPush ?? true },
      encryptionConfiguration: kmsKeyArn === undefined ? undefined : [{ encryptionType: "KMS", kmsKey: kmsKeyArn }],
      forceDelete: props.forceDelete ?? false,
      tags: verbatim(props.tags),
      // Other encryption would replace the repository, and its images would go with it.
      lifecycle: { ignoreChanges: ["encryption_configuration"] },
    });
    check(this, "name", props.name, REPOSITORY_NAME, this.repository);
    if (kmsKeyArn !== undefined) this.requireKey(kmsKeyArn);
    if (props.adoptExisting) adoptIfPresent(this, this.repository, props);

    this.repositoryName = this.repository.name;
    this.repositoryArn = this.repository.arn;
    this.repositoryUrl = this.repository.repositoryUrl;
    this._parts.push(this.repository.id);
    this.fqn = readyAfter(this, () => this._parts);

    this.need([
      ...["ecr:CreateRepository", "ecr:DeleteRepository", "ecr:DescribeRepositories"],
      ...["ecr:PutImageScanningConfiguration", "ecr:PutImageTagMutability"],
      ...["ecr:ListTagsForResource", "ecr:TagResource", "ecr:UntagResource"],
      // The deploy that drops the last rule or share must still be able to remove its policy.
      ...[
        "ecr:GetLifecyclePolicy",
        "ecr:DeleteLifecyclePolicy",
        "ecr:GetRepositoryPolicy",
        "ecr:DeleteRepositoryPolicy",
      ],
    ]);
    for (const rule of props.lifecycleRules ?? []) this.addLifecycleRule(rule);
  }

  /** The underlying resource of the lifecycle rules, once there is one. */
  public get lifecyclePolicy(): EcrLifecyclePolicy | undefined {
    return this.node.tryFindChild("LifecyclePolicy") as EcrLifecyclePolicy | undefined;
  }

  /** The underlying resource of the shares, once there is one. */
  public get repositoryPolicy(): EcrRepositoryPolicy | undefined {
    return this.node.tryFindChild("RepositoryPolicy") as EcrRepositoryPolicy | undefined;
  }

  /** Adds a rule after the earlier ones. A rule for every image always goes last. */
  public addLifecycleRule(rule: EcrLifecycleRule): void {
    checkLifecycleRule(this, rule, this.rules);
    this.rules.push(rule);
    if (this.lifecyclePolicy) return;

    const policy = new EcrLifecyclePolicy(this, "LifecyclePolicy", {
      provider: this.props.awsProvider,
      repository: this.repositoryName,
      policy: hcl`jsonencode(${Lazy.anyValue({ produce: () => lifecyclePolicy(this.rules) })})`,
    });
    this._parts.push(policy.id);
    this.need(["ecr:PutLifecyclePolicy"]);
  }

  /** Lets another account pull. That account's own IAM policies decide which of its roles may. */
  public shareWithAccount(accountId: string): void {
    this.accountIds.add(check(this, "accountId", accountId, ACCOUNT_ID, this.sharingPolicy()));
  }

  /** Lets every account in an AWS organization pull. */
  public shareWithOrganization(organizationId: string): void {
    this.organizationIds.add(check(this, "organizationId", organizationId, ORGANIZATION_ID, this.sharingPolicy()));
  }

  private sharingPolicy(): EcrRepositoryPolicy {
    return singleton(this, "RepositoryPolicy", (scope, id) => {
      const { partition } = AwsEnvironment.of(this, this.props.awsProvider);
      const policy = new EcrRepositoryPolicy(scope, id, {
        provider: this.props.awsProvider,
        repository: this.repositoryName,
        policy: policyDocument(() => sharingStatements(partition, [...this.accountIds], [...this.organizationIds])),
      });
      this._parts.push(policy.id);
      this.need(["ecr:SetRepositoryPolicy"]);
      return policy;
    });
  }

  private requireKey(kmsKeyArn: string): void {
    check(this, "kmsKeyArn", kmsKeyArn, KMS_KEY_ARN, this.repository);
    const problem =
      `the repository exists and is not encrypted with kmsKeyArn "${kmsKeyArn}", and ECR cannot change that. ` +
      "Remove kmsKeyArn, or copy the images to a repository with another name.";
    const postcondition = {
      condition: hcl`contains(self.encryption_configuration[*].kms_key, ${kmsKeyArn})`,
      errorMessage: verbatim(`${this.node.path}: ${problem}`),
    };
    this.repository.lifecycle = { ...this.repository.lifecycle, postcondition: [postcondition] };
    declareNeed(this, {
      awsProvider: this.props.awsProvider,
      actions: ["kms:CreateGrant", "kms:DescribeKey", "kms:RetireGrant"],
      resources: [kmsKeyArn],
    });
  }

  private need(actions: string[]): void {
    needOnRepository(this, this.props.name, actions, this.props);
  }
}

class ExistingRepository extends EcrRepositoryBase {
  public readonly repositoryName: string;
  public readonly repositoryArn: string;
  public readonly repositoryUrl: string;
  public readonly fqn: string;

  constructor(scope: Construct, id: string, name: string, options: AwsOptions) {
    super(scope, id, options);
    const repository = new DataAwsEcrRepository(this, "Repository", {
      provider: options.awsProvider,
      dependsOn: options.dependsOn,
      name: check(this, "repositoryName", name, REPOSITORY_NAME),
    });
    this.repositoryName = repository.name;
    this.repositoryArn = repository.arn;
    this.repositoryUrl = repository.repositoryUrl;
    this._parts.push(repository.id);
    this.fqn = readyAfter(this, () => this._parts);
    needOnRepository(
      this,
      name,
      ["ecr:DescribeImages", "ecr:DescribeRepositories", "ecr:ListTagsForResource"],
      options,
    );
  }
}

function needOnRepository(scope: Construct, name: string, actions: string[], { awsProvider }: AwsOptions): void {
  declareNeed(scope, { awsProvider, actions, resources: [{ service: "ecr", resource: `repository/${name}` }] });
}

function sharingStatements(partition: string, accountIds: string[], organizationIds: string[]): Statement[] {
  const statements: Statement[] = [];
  const pull = { Effect: "Allow", Action: PULL_ACTIONS };
  if (accountIds.length > 0) {
    const AWS = accountIds.map((accountId) => `arn:${partition}:iam::${accountId}:root`);
    statements.push({ Sid: "PullFromAccounts", ...pull, Principal: { AWS } });
  }
  if (organizationIds.length > 0) {
    const Condition = { StringEquals: { "aws:PrincipalOrgID": organizationIds } };
    statements.push({ Sid: "PullFromOrganizations", ...pull, Principal: "*", Condition });
  }
  return statements;
}
