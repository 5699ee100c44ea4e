import type { EksPodIdentityAssociation } from "@cdktf/provider-aws/lib/eks-pod-identity-association";
import type { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { Annotations } from "@cdktf/provider-kubernetes/lib/annotations";
import { ServiceAccountV1 } from "@cdktf/provider-kubernetes/lib/service-account-v1";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { clusterDependencies, ClusterOptions } from "../connection/connection-base";
import { requireSameCluster } from "../connection/same-cluster";
import { PolicyStatement, Role, RoleOptions } from "../iam/role";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../kubernetes/names";
import { fail } from "../terraform/errors";
import { Readiness } from "../terraform/ordering";
import { registerUnique } from "../terraform/registry";
import { checkLiteralOrToken, checkMember } from "../terraform/validation";
import { Irsa } from "./irsa";
import { PodIdentity } from "./pod-identity";

/** How a service account's pods get the credentials of an IAM role. */
export enum IdentityMethod {
  /** EKS Pod Identity. It needs the agent add-on, and does not work on Fargate or Windows. */
  POD_IDENTITY = "POD_IDENTITY",
  /** IAM roles for service accounts. It needs the cluster's OIDC provider in IAM. */
  IRSA = "IRSA",
}

export interface IdentityOptions {
  /**
   * How pods get their credentials.
   *
   * @default IdentityMethod.POD_IDENTITY
   */
  readonly method?: IdentityMethod;

  /**
   * Installs the `eks-pod-identity-agent` add-on, once for the connection. For Pod Identity.
   *
   * @default false - the cluster has the agent
   */
  readonly createAgentAddon?: boolean;

  /**
   * Registers the cluster's OIDC issuer in IAM, once for the connection. For IRSA.
   *
   * @default false - it is registered, as terraform-aws-eks does by default
   */
  readonly createOidcProvider?: boolean;
}

export interface ServiceAccountRoleProps extends ClusterOptions, IdentityOptions, RoleOptions {
  /** The service account's namespace. It must exist. */
  readonly namespace: string;

  /** The service account's name. */
  readonly serviceAccount: string;

  /**
   * Creates the service account. With `false` and IRSA, the one that exists is annotated.
   *
   * @default true
   */
  readonly createServiceAccount?: boolean;
}

/** An IAM role that exactly one service account can assume. Start pods only after it, through `dependsOn`. */
export class ServiceAccountRole extends Construct implements ITerraformDependable {
  public readonly fqn: string;

  /** For grants, such as `repository.grantPull("app", role.roleName)`. */
  public readonly roleName: string;

  public readonly roleArn: string;

  /** The underlying role, for overrides. */
  public readonly role: IamRole;

  /** The underlying service account, unless it existed. */
  public readonly serviceAccount?: ServiceAccountV1;

  /** The underlying association, with Pod Identity. */
  public readonly association?: EksPodIdentityAssociation;

  /** @internal */
  public readonly _role: Role;

  constructor(scope: Construct, id: string, props: ServiceAccountRoleProps) {
    super(scope, id);
    const dependsOn = clusterDependencies(this, props);
    const { cluster, namespace, serviceAccount: name } = props;
    registerUnique(
      this,
      cluster,
      `the role of the service account "${namespace}/${name}"`,
      "Add the policies to that role.",
    );
    const method = this.prepareMethod(props);

    const trust = method.trust(namespace, name);
    const readiness = new Readiness(this);
    this.fqn = readiness.fqn;
    this._role = new Role(this, { ...props, awsProvider: cluster.awsProvider, trust, readiness, label: name });
    this.role = this._role.resource;
    this.roleName = this._role.name;
    this.roleArn = this.role.arn;
    requireSameCluster(this, cluster, this.role);
    // A wrong name here would go into the trust policy.
    checkLiteralOrToken(this, "namespace", namespace, DNS_LABEL, this.role);
    checkLiteralOrToken(this, "serviceAccount", name, DNS_SUBDOMAIN, this.role);

    if (method instanceof PodIdentity) this.association = method.associate(this, this._role, namespace, name);
    const annotations = method instanceof Irsa ? { "eks.amazonaws.com/role-arn": this.roleArn } : undefined;
    const inCluster = { provider: cluster.kubernetesProvider, dependsOn };
    let annotated: Annotations | undefined;
    if (props.createServiceAccount ?? true) {
      this.serviceAccount = new ServiceAccountV1(this, "ServiceAccount", {
        ...inCluster,
        metadata: { namespace, name, annotations },
      });
    } else if (annotations) {
      annotated = new Annotations(this, "Annotation", {
        ...inCluster,
        apiVersion: "v1",
        kind: "ServiceAccount",
        metadata: { namespace, name },
        annotations,
      });
    }
    for (const resource of [this.association, this.serviceAccount, annotated])
      if (resource) readiness.include(resource);
  }

  /** Attaches a managed policy. The id names the attachment. */
  public attachPolicy(id: string, policyArn: string): void {
    this._role.attachPolicy(id, policyArn);
  }

  /** Adds a statement to the role's inline policy. */
  public addStatement(statement: PolicyStatement): void {
    this._role.addStatement(statement);
  }

  private prepareMethod(props: ServiceAccountRoleProps): PodIdentity | Irsa {
    const { cluster, method = IdentityMethod.POD_IDENTITY, createAgentAddon, createOidcProvider } = props;
    if (checkMember(this, "method", method, IdentityMethod) === IdentityMethod.IRSA) {
      if (createAgentAddon) fail(this, "createAgentAddon is for Pod Identity, but method is IRSA. Remove one.");
      if (createOidcProvider) Irsa.of(cluster).createProvider();
      return Irsa.of(cluster);
    }
    if (createOidcProvider)
      fail(this, "createOidcProvider is for IRSA, but method is POD_IDENTITY. Remove it, or set method to IRSA.");
    if (createAgentAddon) PodIdentity.of(cluster).installAgent();
    return PodIdentity.of(cluster);
  }
}
