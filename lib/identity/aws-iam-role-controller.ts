import { ITerraformDependable } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { clusterDependencies, ClusterOptions, IEksConnection } from "../connection/connection-base";
import { AwsEnvironment } from "../iam/environment";
import { Manifests, ownManifests } from "../kubernetes/manifests/manifests";
import { bindInCluster, clusterRole, serviceAccountSubject } from "../kubernetes/rbac";
import { partId } from "../terraform/errors";
import { registerUnique } from "../terraform/registry";
import { checkLiteral, Rule } from "../terraform/validation";
import { AWS_IAM_ROLE_CRD } from "./controller-crd";
import { CONTROLLER_NAME, CONTROLLER_RULES, controllerDeployment } from "./controller-workload";
import { PodIdentity } from "./pod-identity";
import { IdentityMethod, IdentityOptions, ServiceAccountRole } from "./service-account-role";

/** A running kube-aws-iam-controller. */
export interface IAwsIamRoleController extends IConstruct, ITerraformDependable {
  readonly cluster: IEksConnection;

  /** The controller's own role, which the roles that it hands out must trust. */
  readonly roleArn: string;

  /** The actions that such a trust policy must allow. */
  readonly assumeActions: string[];

  /** Lets the controller assume one role, through a policy that is made in `scope`. */
  grantAssume(scope: Construct, id: string, roleArn: string): ITerraformDependable;
}

export interface AwsIamRoleControllerProps extends ClusterOptions, IdentityOptions {
  /** An image of kube-aws-iam-controller v0.4, with its tag or digest. There is no default, as upstream confirms no release tag. */
  readonly image: string;

  /**
   * The controller's namespace. It must exist.
   *
   * @default "kube-system"
   */
  readonly namespace?: string;
}

const IMAGE: Rule = {
  pattern: /^\S+[:@][^\s/]+$/,
  problem: 'is not an image with a tag or a digest. Use the form "registry/name:tag".',
};

/** Installs kube-aws-iam-controller, which keeps AWS credentials in Secrets. It may assume only the roles declared through it. */
export class AwsIamRoleController extends Construct implements IAwsIamRoleController {
  public readonly cluster: IEksConnection;
  public readonly roleArn: string;
  public readonly assumeActions: string[];

  /** The controller's own identity. */
  public readonly serviceAccountRole: ServiceAccountRole;

  /** The release that holds its Deployment. */
  public readonly deployment: Manifests;

  constructor(scope: Construct, id: string, props: AwsIamRoleControllerProps) {
    super(scope, id);
    const dependsOn = clusterDependencies(this, props);
    const { image, namespace = "kube-system", ...options } = props;
    const { cluster, method = IdentityMethod.POD_IDENTITY } = options;
    this.cluster = cluster;
    registerUnique(this, cluster, "the cluster's one kube-aws-iam-controller", "Share that one.");

    this.serviceAccountRole = new ServiceAccountRole(this, partId(this, "Identity"), {
      ...options,
      namespace,
      serviceAccount: CONTROLLER_NAME,
    });
    this.roleArn = this.serviceAccountRole.roleArn;
    // Pod Identity's session tags pass on to every role that the session assumes.
    this.assumeActions =
      method === IdentityMethod.POD_IDENTITY ? ["sts:AssumeRole", "sts:TagSession"] : ["sts:AssumeRole"];

    const crd = ownManifests(this, "Crd", {
      cluster,
      dependsOn: props.dependsOn,
      name: `${CONTROLLER_NAME}-crd`,
      namespace: "kube-system",
      manifests: [AWS_IAM_ROLE_CRD],
    });
    const role = clusterRole(this, "ClusterRole", {
      cluster,
      dependsOn,
      name: CONTROLLER_NAME,
      rules: CONTROLLER_RULES,
    });
    const binding = bindInCluster(this, "Binding", {
      cluster,
      dependsOn: [role],
      name: CONTROLLER_NAME,
      roleName: CONTROLLER_NAME,
      subject: serviceAccountSubject(namespace, CONTROLLER_NAME),
    });
    const agentUrl = method === IdentityMethod.POD_IDENTITY ? PodIdentity.of(cluster).agentUrl : undefined;
    const aws = AwsEnvironment.of(this, cluster.awsProvider);
    // Not the typed resource: after a first rollout that times out, that one fails every later plan.
    this.deployment = ownManifests(this, "Deployment", {
      cluster,
      dependsOn: [crd, binding, this.serviceAccountRole],
      name: CONTROLLER_NAME,
      namespace,
      manifests: [
        controllerDeployment(checkLiteral(this, "image", image, IMAGE), aws, {
          identity: `${method} ${this.roleArn}`,
          agentUrl,
        }),
      ],
    });
  }

  public get fqn(): string {
    return this.deployment.fqn;
  }

  public grantAssume(scope: Construct, id: string, roleArn: string): ITerraformDependable {
    return this.serviceAccountRole._role.addInlinePolicy(scope, id, () => [
      { Effect: "Allow", Action: this.assumeActions, Resource: roleArn },
    ]);
  }
}
