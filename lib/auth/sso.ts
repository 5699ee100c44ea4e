import { DataAwsIamRoles } from "@cdktf/provider-aws/lib/data-aws-iam-roles";
import { Construct } from "constructs";
import { IEksConnection } from "../connection/connection-base";
import { declarePermission } from "../iam/deployer-permissions";
import { hcl } from "../terraform/expression";
import { singleton } from "../terraform/registry";
import { checkLiteral, postcondition, requireLiteral, Rule } from "../terraform/validation";
import { AccessPolicy } from "./mappings";

/** The Kubernetes username and permissions for the members of an IAM Identity Center permission set. */
export interface SsoPermissionSetOptions {
  /**
   * The Kubernetes username. With `{{SessionName}}`, the audit log shows who signed in.
   *
   * @default - the same default as `IdentityMapping.username`
   */
  readonly username?: string;

  /**
   * The Kubernetes groups.
   *
   * @default - the members are in no group
   */
  readonly groups?: string[];

  /**
   * EKS access policies. They need an access entry, so the mode must be `API` or `API_AND_CONFIG_MAP`.
   *
   * @default - no access policy is associated
   */
  readonly accessPolicies?: AccessPolicy[];

  /**
   * Imports the access entry that the role already has.
   *
   * @default false - the apply fails if the access entry already exists
   */
  readonly adoptExisting?: boolean;
}

const PERMISSION_SET: Rule = {
  pattern: /^[\w+=,.@-]{1,32}$/,
  problem: 'is not the name of a permission set. Use the name alone, such as "AdministratorAccess".',
};

/** Looks up the role that IAM Identity Center made for a permission set. */
export class SsoRole extends Construct {
  public static of(map: Construct, cluster: IEksConnection, name: string): SsoRole {
    requireLiteral(map, "the name of addSsoPermissionSet", name, "it names a resource");
    checkLiteral(map, "the name of addSsoPermissionSet", name, PERMISSION_SET);
    return singleton(map, `Sso-${name}`, (_, id) => new SsoRole(map, id, cluster, name));
  }

  /** The whole ARN, with its path. */
  public readonly arn: string;

  private constructor(map: Construct, id: string, { awsProvider }: IEksConnection, name: string) {
    super(map, id);
    const roles = new DataAwsIamRoles(this, "Roles", {
      provider: awsProvider,
      pathPrefix: "/aws-reserved/sso.amazonaws.com/",
      nameRegex: `^AWSReservedSSO_\\Q${name}\\E_[0-9a-f]+$`,
    });
    const problem = `the permission set "${name}" has ${hcl`length(self.arns)`} roles in this account, and must have one. Check its name, and assign it to the account in IAM Identity Center.`;
    postcondition(map, roles, hcl`length(self.arns) == 1`, problem);
    declarePermission(this, { awsProvider, actions: ["iam:ListRoles"], resources: ["*"] });
    this.arn = hcl`one(${roles.arns})`;
  }
}
