import type { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import type { Release } from "@cdktf/provider-helm/lib/release";
import type { RoleBindingV1 } from "@cdktf/provider-kubernetes/lib/role-binding-v1";
import { ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { requireOneStack } from "../../connection/one-cluster";
import { AwsOptions } from "../../iam/environment";
import { grantToRole } from "../../iam/inline-policy";
import { policyDocument, Statement } from "../../iam/policy-document";
import { ownManifests } from "../../kubernetes/manifests/manifests";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../../kubernetes/names";
import { bindInNamespace, clusterRole, serviceAccountSubject } from "../../kubernetes/rbac";
import { releaseNameFor } from "../../kubernetes/release-names";
import { grantId } from "../../terraform/child-id";
import { fail, warn, withConstructPath } from "../../terraform/errors";
import { hcl } from "../../terraform/expression";
import { projectPath } from "../../terraform/files";
import { DependencyOptions, Readiness } from "../../terraform/ordering";
import { singleton } from "../../terraform/registry";
import { checkLiteral, checkLiteralOrToken, Rule } from "../../terraform/validation";
import { API_GROUP, KIND, PLURAL, RELEASE_NAMESPACE } from "../names";
import { IGmsaWebhook } from "../webhook/webhook";
import {
  ACCOUNT_NAME,
  ActiveDirectoryDomain,
  CREDENTIAL_ARN,
  credentialArnIn,
  Credspec,
  credspecFor,
  DOMAIN_NAME,
  domainless,
  GUID,
  NETBIOS_NAME,
  SID,
} from "./credspec";
import { readCredspec } from "./credspec-file";

/** Give either `file`, or `accountName` and `domain`. */
export interface GmsaCredentialSpecProps extends AwsOptions {
  /** The webhook that serves the spec. */
  readonly webhook: IGmsaWebhook;

  /** The credential spec's name, which pods set in `gmsaCredentialSpecName`. */
  readonly name: string;

  /**
   * The path of the JSON file that `New-CredentialSpec` saved, or of a `GMSACredentialSpec` manifest in YAML or JSON.
   *
   * The path is absolute or relative to cdktf.json, and the file is read at synth.
   *
   * @default - the spec is built from `accountName` and `domain`
   */
  readonly file?: string;

  /**
   * The gMSA's name, with or without its trailing `$`.
   *
   * @default - taken from `file`
   */
  readonly accountName?: string;

  /**
   * The gMSA's domain.
   *
   * @default - taken from `file`
   */
  readonly domain?: ActiveDirectoryDomain;

  /**
   * The ARN of the Secrets Manager secret or SSM parameter with the login that fetches the gMSA's password.
   * With this set, the nodes do not need to join the domain.
   *
   * @default - the ARN in `file`, if it has one; otherwise the nodes must be joined to the domain
   */
  readonly credentialArn?: string;

  /**
   * Takes over a credential spec of this name that something else made.
   *
   * @default false - the apply fails if the credential spec already exists
   */
  readonly adoptExisting?: boolean;
}

/** The service account whose pods may use a credential spec. */
export interface GmsaUser extends DependencyOptions {
  /** The service account's namespace, which must exist. */
  readonly namespace: string;

  /** The service account's name. The service account does not need to exist yet. */
  readonly serviceAccount: string;
}

/** What goes under `securityContext.windowsOptions`, on a pod or a container. */
export interface GmsaWindowsOptions {
  /** The credential spec's name. The webhook adds its contents. */
  readonly gmsaCredentialSpecName: string;
}

/**
 * The credential spec that lets Windows pods run as a group Managed Service Account (gMSA). Listing it in `dependsOn`
 * also waits for its grants.
 */
export class GmsaCredentialSpec extends Construct implements ITerraformDependable {
  /** The credential spec's name, which pods set in `gmsaCredentialSpecName`. */
  public readonly name: string;

  /** The value for a pod's `securityContext.windowsOptions`. */
  public readonly windowsOptions: GmsaWindowsOptions;

  /** The underlying resource, for overrides. */
  public readonly release: Release;

  public readonly fqn: string;

  private readonly credentialArn?: string;
  private readonly readiness = new Readiness(this);

  constructor(
    scope: Construct,
    id: string,
    private readonly props: GmsaCredentialSpecProps,
  ) {
    super(scope, id);
    const { webhook, name, credentialArn } = props;
    if (!webhook?.cluster) fail(this, "webhook is missing. Pass a GmsaWebhook.");
    requireOneStack(this, { prop: "webhook", construct: webhook }, "GmsaWebhook");
    const checks = propChecks(props);
    for (const [prop, value, rule] of checks) checkLiteral(this, prop, value, rule);
    this.name = name;
    this.windowsOptions = { gmsaCredentialSpecName: name };

    const given = this.givenCredspec();
    const credspec = credentialArn === undefined ? given : domainless(given, credentialArn);
    this.credentialArn = credentialArn ?? credentialArnIn(given);
    this.release = ownManifests(this, "Default", {
      cluster: webhook.cluster,
      dependsOn: [webhook, ...(props.dependsOn ?? [])],
      name: releaseNameFor("gmsa-spec", name),
      namespace: RELEASE_NAMESPACE,
      manifests: [{ apiVersion: `${API_GROUP}/v1`, kind: KIND, metadata: { name }, credspec }],
      adoptExisting: props.adoptExisting,
    }).release;
    for (const [prop, value, rule] of checks) checkLiteralOrToken(this, prop, value, rule, this.release);
    this.node.defaultChild = this.readiness.include(this.release);
    this.fqn = this.readiness.fqn;
  }

  /**
   * Lets the pods of one service account use this spec.
   *
   * @param id a literal that names the grant's Terraform resource. Changing it replaces the resource.
   */
  public grantUse(id: string, user: GmsaUser): RoleBindingV1 {
    const { cluster } = this.props.webhook;
    const namespace = checkLiteral(this, "namespace", user.namespace, DNS_LABEL);
    const serviceAccount = checkLiteral(this, "serviceAccount", user.serviceAccount, DNS_SUBDOMAIN);
    const roleName = `gmsa:${this.name}:use`;
    const rules = [{ apiGroups: [API_GROUP], resources: [PLURAL], resourceNames: [this.name], verbs: ["use"] }];
    const role = singleton(this, "UserRole", (scope, roleId) =>
      clusterRole(scope, roleId, { cluster, name: roleName, rules, dependsOn: [this.release] }),
    );
    const binding = bindInNamespace(this, grantId(this, "Use", id), namespace, {
      cluster,
      dependsOn: [role, ...(user.dependsOn ?? [])],
      name: `${roleName}:${id}`,
      roleName,
      subject: serviceAccountSubject(namespace, serviceAccount),
    });
    return this.readiness.include(binding);
  }

  /**
   * Lets the Windows nodes' role read the login at `credentialArn`, and nothing else.
   *
   * @param id a literal that names the grant's Terraform resource. Changing it replaces the resource.
   */
  public grantReadCredentials(id: string, roleName: string): IamRolePolicy {
    if (this.credentialArn === undefined) {
      fail(
        this,
        "grantReadCredentials has nothing to grant, since this spec is for nodes in the domain. Set credentialArn.",
      );
    }
    const policy = grantToRole(this, id, {
      kind: "ReadCredentials",
      awsProvider: this.props.awsProvider ?? this.props.webhook.cluster.awsProvider,
      dependsOn: this.props.dependsOn,
      roleName,
      namePrefix: "gmsa-credentials-",
      policy: policyDocument(readCredentialStatements(this.credentialArn)),
    });
    checkLiteralOrToken(this, "credentialArn", this.credentialArn, CREDENTIAL_ARN, policy);
    return this.readiness.include(policy);
  }

  private givenCredspec(): Credspec {
    const { file, accountName, domain } = this.props;
    if (file === undefined && accountName !== undefined && domain !== undefined)
      return credspecFor(accountName, domain);
    if (file === undefined || (accountName ?? domain) !== undefined) {
      fail(
        this,
        "the account is described by file, or by accountName and domain together. Give exactly one of the two.",
      );
    }
    const path = projectPath(this, "file", file);
    const { credspec, name } = withConstructPath(this, () => readCredspec(path));
    if (name && name !== this.name && !Token.isUnresolved(this.name)) {
      warn(
        this,
        `file names the spec "${name}", but it is created as "${this.name}". Set name to the gmsaCredentialSpecName that your pods use.`,
      );
    }
    return credspec;
  }
}

type PropCheck = [prop: string, value: string, rule: Rule];

function propChecks({ name, accountName, domain, credentialArn }: GmsaCredentialSpecProps): PropCheck[] {
  const checks: PropCheck[] = [["name", name, DNS_SUBDOMAIN]];
  if (accountName !== undefined) checks.push(["accountName", accountName, ACCOUNT_NAME]);
  if (credentialArn !== undefined) checks.push(["credentialArn", credentialArn, CREDENTIAL_ARN]);
  if (domain === undefined) return checks;
  checks.push(
    ["domain.dnsName", domain.dnsName, DOMAIN_NAME],
    ["domain.netBiosName", domain.netBiosName, NETBIOS_NAME],
    ["domain.guid", domain.guid, GUID],
    ["domain.sid", domain.sid, SID],
  );
  if (domain.forestName !== undefined) checks.push(["domain.forestName", domain.forestName, DOMAIN_NAME]);
  return checks;
}

/** Reads one secret or parameter, whichever KMS key encrypts it. */
function readCredentialStatements(arn: string): Statement[] {
  const pick = (forParameter: string, forSecret: string): string => {
    if (Token.isUnresolved(arn)) return hcl`split(":", ${arn})[2] == "ssm" ? ${forParameter} : ${forSecret}`;
    return arn.split(":")[2] === "ssm" ? forParameter : forSecret;
  };
  const context = `kms:EncryptionContext:${pick("PARAMETER_ARN", "SecretARN")}`;
  return [
    { Effect: "Allow", Action: pick("ssm:GetParameters", "secretsmanager:GetSecretValue"), Resource: arn },
    // Both services put the ARN into the encryption context, so this decrypts nothing else.
    { Effect: "Allow", Action: "kms:Decrypt", Resource: "*", Condition: { StringEquals: { [context]: arn } } },
  ];
}
