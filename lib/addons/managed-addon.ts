import { DataAwsEksAddonVersion } from "@cdktf/provider-aws/lib/data-aws-eks-addon-version";
import type { EksAddon } from "@cdktf/provider-aws/lib/eks-addon";
import type { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { ITerraformDependable, Lazy } from "cdktf";
import { Construct } from "constructs";
import { checkConnection, ClusterOptions, IEksConnection } from "../connection/connection-base";
import { describeCluster } from "../connection/describe-cluster";
import { eksAddon } from "../connection/eks-resources";
import { declarePermission } from "../iam/deployer-permissions";
import { Role } from "../iam/role";
import { RoleOptions } from "../iam/role-options";
import { IdentityOptions, prepareMethod } from "../identity/method";
import { AGENT, PodIdentity } from "../identity/pod-identity";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../kubernetes/names";
import { importResource } from "../terraform/blocks";
import { fail, pathOf, warn } from "../terraform/errors";
import { isPlainMap } from "../terraform/escaping";
import { hcl } from "../terraform/expression";
import { addDependencies, Readiness } from "../terraform/ordering";
import { checkData } from "../terraform/plain-data";
import { Registry } from "../terraform/registry";
import {
  checkInteger,
  checkLiteral,
  checkLiteralOrToken,
  requireLiteral,
  requireLiteralCollections,
  Rule,
} from "../terraform/validation";

/** An IAM role that only an add-on's service account can assume. */
export interface AddonRoleOptions extends IdentityOptions, RoleOptions {
  /** The name of the service account that the add-on creates, such as `ebs-csi-controller-sa`. */
  readonly serviceAccount: string;

  /**
   * The namespace that the add-on runs in.
   *
   * @default "kube-system"
   */
  readonly namespace?: string;
}

export interface ManagedAddonProps extends ClusterOptions {
  /** The add-on's name in EKS, such as `vpc-cni`. */
  readonly name: string;

  /**
   * The add-on's full version, such as `v1.19.2-eksbuild.1`.
   *
   * @default - EKS's default version for the cluster's Kubernetes version. Each plan looks it up, so a plan can show an
   * upgrade.
   */
  readonly version?: string;

  /**
   * The add-on's configuration values, as an object. The values inside may be tokens. Literal text such as `${x}` is
   * not evaluated by Terraform.
   *
   * @default - the add-on's default configuration
   */
  readonly configuration?: Record<string, unknown>;

  /**
   * Creates an IAM role for the add-on's service account.
   *
   * @default - the add-on uses the node's role
   */
  readonly role?: AddonRoleOptions;

  /**
   * Imports the existing EKS add-on of this name, and replaces its configuration with yours. The plan fails if the
   * add-on does not exist.
   *
   * @default false - the apply fails if the add-on already exists
   */
  readonly adoptExisting?: boolean;

  /**
   * Lets EKS overwrite fields that a self-managed install or a manual edit has set to other values.
   *
   * @default false - a conflicting field keeps its value, and the apply fails
   */
  readonly overwriteConflicts?: boolean;

  /**
   * Leaves the add-on's software running, as a self-managed install, when the add-on is removed.
   *
   * @default - true for `vpc-cni`, `coredns` and `kube-proxy`, which pods need for networking, and false for other
   * add-ons
   */
  readonly keepOnDestroy?: boolean;

  /**
   * How long creating, updating or deleting the add-on may take.
   *
   * @default - the AWS provider's timeouts: 20 minutes to create or update, and 40 to delete
   */
  readonly timeoutSeconds?: number;
}

const NETWORK_ADDONS = ["vpc-cni", "coredns", "kube-proxy"];

const ADDON_NAME: Rule = {
  pattern: /^[A-Za-z0-9][\w-]*$/,
  problem: 'is not the name of an add-on. Use one that "aws eks describe-addon-versions" lists, such as "vpc-cni".',
};

const ADDON_VERSION: Rule = {
  pattern: /^v\d+\.\d+\.\d+-[\w.-]+$/,
  problem: 'is not the version of an add-on. Use the whole version, such as "v1.19.2-eksbuild.1".',
};

/** An EKS add-on. A construct that lists the add-on in `dependsOn` waits until EKS reports it as active. */
export class ManagedAddon extends Construct implements ITerraformDependable {
  /** The add-on's name in EKS. */
  public readonly name: string;

  /** The underlying resource, for overrides. */
  public readonly addon: EksAddon;

  /** The underlying IAM role. Undefined unless the `role` prop is set. */
  public readonly role?: IamRole;

  /**
   * The IAM role's name, for grants such as `repository.grantPull("addon", addon.roleName)`. Undefined unless the
   * `role` prop is set.
   */
  public readonly roleName?: string;

  /**
   * The configuration values, to which `WindowsSupport` adds its own.
   *
   * @internal
   */
  public _configuration: Record<string, unknown>;

  constructor(scope: Construct, id: string, props: ManagedAddonProps) {
    super(scope, id);
    const { name, version, configuration = {}, timeoutSeconds } = props;
    const cluster = checkConnection(this, props.cluster);
    requireLiteral(this, "name", name, "other constructs find the add-on by it");
    this.name = checkLiteral(this, "name", name, ADDON_NAME);
    addonsOf(cluster).add(
      this,
      name,
      (earlier) => `the add-on "${name}" is already declared by ${pathOf(earlier)}. Keep one.`,
    );
    requireLiteralCollections(this, { configuration });
    if (!isPlainMap(configuration))
      fail(this, "configuration is not a plain object. Pass the values as an object, not as a JSON string.");
    checkInteger(this, "timeoutSeconds", timeoutSeconds, 1);

    this.addon = name === AGENT ? PodIdentity.of(cluster).installAgent() : eksAddon(this, "Addon", cluster, name);
    this.node.defaultChild = this.addon;
    addDependencies(this.addon, props.dependsOn);
    this.addon.addonVersion =
      version === undefined
        ? this.defaultVersion(cluster)
        : checkLiteralOrToken(this, "version", version, ADDON_VERSION, this.addon);
    // Always set, even to "{}". If it is left out, the provider keeps the last configuration.
    this._configuration = checkData(this, "configuration", configuration);
    this.addon.configurationValues = hcl`jsonencode(${Lazy.anyValue({ produce: () => this._configuration })})`;
    this.addon.resolveConflictsOnCreate = this.addon.resolveConflictsOnUpdate = props.overwriteConflicts
      ? "OVERWRITE"
      : "NONE";
    this.addon.preserve = props.keepOnDestroy ?? NETWORK_ADDONS.includes(name);
    if (timeoutSeconds !== undefined) {
      const limit = hcl`format("%ds", ${timeoutSeconds})`;
      this.addon.putTimeouts({ create: limit, update: limit, delete: limit });
    }

    if (props.role) {
      const role = this.createRole(cluster, props.role);
      [this.role, this.roleName] = [role.resource, role.name];
    }
    if (props.adoptExisting) this.adopt(cluster, version);
  }

  public get fqn(): string {
    return this.addon.fqn;
  }

  private defaultVersion(cluster: IEksConnection): string {
    const { awsProvider } = cluster;
    declarePermission(this, { awsProvider, actions: ["eks:DescribeAddonVersions"], resources: ["*"] });
    return new DataAwsEksAddonVersion(this, "DefaultVersion", {
      provider: awsProvider,
      addonName: this.name,
      kubernetesVersion: describeCluster(cluster).version,
    }).version;
  }

  private createRole(cluster: IEksConnection, options: AddonRoleOptions): Role {
    const { serviceAccount, namespace = "kube-system" } = options;
    if (this.name === AGENT) fail(this, `role is set, but "${AGENT}" always uses the node's role. Remove role.`);
    const method = prepareMethod(this, cluster, { ...options, namespace });
    const trust = method.trust(namespace, serviceAccount);
    const readiness = new Readiness(this);
    const role = new Role(this, { ...options, awsProvider: cluster.awsProvider, trust, readiness, label: this.name });
    checkLiteralOrToken(this, "role.namespace", namespace, DNS_LABEL, role.resource);
    checkLiteralOrToken(this, "role.serviceAccount", serviceAccount, DNS_SUBDOMAIN, role.resource);
    role.declarePermission(["iam:PassRole"], { StringEquals: { "iam:PassedToService": "eks.amazonaws.com" } });

    addDependencies(this.addon, [readiness]);
    if (method instanceof PodIdentity) {
      // As part of the add-on, so that EKS restarts its pods when the role changes.
      this.addon.putPodIdentityAssociation([{ serviceAccount, roleArn: role.resource.arn }]);
      addDependencies(this.addon, [method]);
      method.declareAssociation(role);
    } else {
      this.addon.serviceAccountRoleArn = role.resource.arn;
    }
    return role;
  }

  /** The import has no condition, because the AWS provider cannot list a cluster's add-ons. */
  private adopt(cluster: IEksConnection, version?: string): void {
    importResource(this, this.addon, { id: `${cluster.clusterName}:${this.name}`, provider: cluster.awsProvider?.fqn });
    if (version !== undefined) return;
    warn(
      this,
      "adoptExisting without version moves the add-on to EKS's default version, which can be older. Set version.",
    );
  }
}

function addonsOf(cluster: IEksConnection): Registry<ManagedAddon> {
  return Registry.of(cluster, "ManagedAddons");
}

/** The connection's add-on of that name, if it has been declared. */
export function findAddon(cluster: IEksConnection, name: string): ManagedAddon | undefined {
  return addonsOf(cluster).members.find((addon) => addon.name === name);
}
