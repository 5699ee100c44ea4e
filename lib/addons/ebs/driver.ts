import type { StorageClassV1 } from "@cdktf/provider-kubernetes/lib/storage-class-v1";
import { Construct } from "constructs";
import { KMS_KEY_ARN } from "../../iam/names";
import { AddonReference, ExistingHelmAddon, ExistingOptions } from "../../kubernetes/existing";
import { AwsAddonOptions, HelmAddon, HelmAddonDefinition } from "../../kubernetes/helm-addon";
import { DNS_SUBDOMAIN } from "../../kubernetes/names";
import { Stage, startFirst } from "../../kubernetes/start-order";
import { fail } from "../../terraform/errors";
import { hcl } from "../../terraform/expression";
import { Sleep } from "../../terraform/sleep";
import { checkLimitProps } from "../../terraform/unknown-keys";
import { checkLiteral, checkLiteralOrToken, precondition } from "../../terraform/validation";
import { awsOf, isAutoMode } from "../aws";
import { ebsPolicy } from "./policy";
import { gp3Class } from "./storage-class";

export interface EbsCsiDriverProps extends AwsAddonOptions {
  /**
   * The KMS key that encrypts new volumes. If you change it, keep the old key allowed in `role.statements` for as long
   * as its volumes exist.
   *
   * @default - the account's default key for EBS
   */
  readonly kmsKeyArn?: string;

  /**
   * The name of the encrypted gp3 StorageClass.
   *
   * @default "gp3"
   */
  readonly storageClassName?: string;

  /**
   * Makes that class the default. The deploy fails if the cluster has another default that `takeDefaultFrom` does not name.
   *
   * @default true
   */
  readonly defaultStorageClass?: boolean;

  /**
   * A StorageClass that stops being the default, such as the `gp2` of a cluster that was created before Kubernetes 1.30.
   *
   * @default - no other class is changed
   */
  readonly takeDefaultFrom?: string;
}

const SIDECARS = {
  provisioner: "csi-components/csi-provisioner",
  attacher: "csi-components/csi-attacher",
  snapshotter: "csi-components/csi-snapshotter",
  resizer: "csi-components/csi-resizer",
  livenessProbe: "csi-components/livenessprobe",
  nodeDriverRegistrar: "csi-components/csi-node-driver-registrar",
  volumemodifier: "ebs-csi-driver/volume-modifier-for-k8s",
};

const DEFINITION: HelmAddonDefinition = {
  name: "aws-ebs-csi-driver",
  repository: "https://kubernetes-sigs.github.io/aws-ebs-csi-driver",
  version: "2.64.0",
  namespace: "kube-system",
  // The pods under `node` must run on every node.
  podKeys: ["controller"],
  images: {
    "image.repository": "public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver",
    ...Object.fromEntries(
      Object.entries(SIDECARS).map(([name, path]) => [`sidecars.${name}.image.repository`, `public.ecr.aws/${path}`]),
    ),
  },
  role: { serviceAccount: "ebs-csi-controller-sa", serviceAccountKey: "controller.serviceAccount" },
  crds: {},
  _isController: true,
};

/**
 * Installs the EBS CSI driver (chart 2.64.0) in `kube-system`, with an encrypted gp3 StorageClass. The connection's
 * charts and claims wait for it, and are destroyed before it.
 */
export class EbsCsiDriver extends HelmAddon {
  /** Refers to a driver that is managed elsewhere, for `dependsOn`. It installs nothing. */
  public static existing(scope: Construct, id: string, props: ExistingOptions): ExistingHelmAddon {
    return new AddonReference(scope, id, props, DEFINITION.name);
  }

  /** The StorageClass's name, for claims. */
  public readonly storageClassName: string;

  /** The underlying StorageClass, for overrides. */
  public readonly storageClass: StorageClassV1;

  constructor(scope: Construct, id: string, props: EbsCsiDriverProps) {
    super(scope, id, props, DEFINITION);
    const {
      cluster,
      kmsKeyArn,
      takeDefaultFrom,
      storageClassName: name = "gp3",
      defaultStorageClass: isDefault = true,
    } = props;
    checkLimitProps(this, props, ["kmsKeyArn"]);
    this.storageClassName = checkLiteral(this, "storageClassName", name, DNS_SUBDOMAIN);
    if (kmsKeyArn !== undefined) checkLiteralOrToken(this, "kmsKeyArn", kmsKeyArn, KMS_KEY_ARN, this.role!.role);
    if (takeDefaultFrom !== undefined) {
      checkLiteral(this, "takeDefaultFrom", takeDefaultFrom, DNS_SUBDOMAIN);
      if (!isDefault) fail(this, "takeDefaultFrom is set, but defaultStorageClass is false. Remove one of the two.");
    }
    if (isDefault) {
      precondition(
        this,
        this.release,
        hcl`!${isAutoMode(cluster)}`,
        "the cluster runs Auto Mode, whose nodes have a driver of their own and cannot mount this one's volumes. Remove this construct. If other nodes need it, set defaultStorageClass: false.",
      );
    }

    for (const statement of ebsPolicy(awsOf(cluster), cluster.clusterName, kmsKeyArn))
      this.role!.addStatement(statement);
    this.addDefaults({ controller: { region: awsOf(cluster).region, k8sTagClusterId: cluster.clusterName } });
    this.storageClass = gp3Class(this, {
      cluster,
      name,
      kmsKeyArn,
      isDefault,
      takeDefaultFrom,
      dependsOn: props.dependsOn,
    });

    // A claim is gone before its volume is detached and deleted, and Terraform cannot watch the volume.
    const dependsOn = [this.release, this.storageClass];
    const lastVolumes = new Sleep(this, "LastVolumes", { duration: "60s", onDestroy: true, dependsOn });
    startFirst(this, cluster, Stage.CONTROLLERS, lastVolumes, ["PersistentVolumeClaim", "StatefulSet"]);
  }
}
