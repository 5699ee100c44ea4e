import type { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { ITerraformDependable } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { AwsOptions } from "../iam/options";
import { grant, PULL_ACTIONS, PUSH_ACTIONS } from "./grants";

/** An ECR repository, made in this stack or elsewhere. */
export interface IEcrRepository extends IConstruct, ITerraformDependable {
  readonly repositoryName: string;

  readonly repositoryArn: string;

  /** What to push to and pull from, without a tag. */
  readonly repositoryUrl: string;

  /**
   * Lets a role of this account pull images.
   *
   * @param id names the grant's resource, so keep it fixed
   */
  grantPull(id: string, roleName: string): IamRolePolicy;

  /**
   * Lets a role of this account push images, but neither download nor delete them.
   *
   * @param id names the grant's resource, so keep it fixed
   */
  grantPush(id: string, roleName: string): IamRolePolicy;
}

/** The grants, which every kind of repository has. */
export abstract class EcrRepositoryBase extends Construct implements IEcrRepository {
  public abstract readonly repositoryName: string;
  public abstract readonly repositoryArn: string;
  public abstract readonly repositoryUrl: string;
  public abstract readonly fqn: string;

  /**
   * Everything that "ready" waits for, as one attribute of each resource.
   *
   * @internal
   */
  protected readonly _parts: string[] = [];

  protected constructor(
    scope: Construct,
    id: string,
    private readonly options: AwsOptions,
  ) {
    super(scope, id);
  }

  public grantPull(id: string, roleName: string): IamRolePolicy {
    return this.addGrant(id, roleName, "Pull", PULL_ACTIONS);
  }

  public grantPush(id: string, roleName: string): IamRolePolicy {
    return this.addGrant(id, roleName, "Push", PUSH_ACTIONS);
  }

  private addGrant(id: string, roleName: string, kind: "Pull" | "Push", actions: string[]): IamRolePolicy {
    const { awsProvider } = this.options;
    const policy = grant(this, id, { awsProvider, kind, roleName, actions, resourceArn: this.repositoryArn });
    this._parts.push(policy.id);
    return policy;
  }
}
