import { Annotations } from "@cdktf/provider-kubernetes/lib/annotations";
import { DataKubernetesResources } from "@cdktf/provider-kubernetes/lib/data-kubernetes-resources";
import { StorageClassV1 } from "@cdktf/provider-kubernetes/lib/storage-class-v1";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { readyGate } from "../../connection/internals";
import { hcl, local } from "../../terraform/expression";
import { addDependencies, DependencyOptions } from "../../terraform/ordering";
import { precondition } from "../../terraform/validation";

const TYPE = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass" };
const OUR_LABEL = "cdktf-eks-kit/addon";
const IS_DEFAULT = "storageclass.kubernetes.io/is-default-class";

/** Kubernetes still honours the second. */
const DEFAULT_MARKS = [IS_DEFAULT, "storageclass.beta.kubernetes.io/is-default-class"];

export interface Gp3Class extends DependencyOptions {
  readonly cluster: IEksConnection;
  readonly name: string;
  readonly kmsKeyArn?: string;
  readonly isDefault: boolean;
  readonly takeDefaultFrom?: string;
}

/** An encrypted gp3 class. It is not a Helm object, because a new key must replace it, which volumes do not notice. */
export function gp3Class(scope: Construct, props: Gp3Class): StorageClassV1 {
  const { cluster, name, kmsKeyArn, isDefault, takeDefaultFrom, dependsOn } = props;
  const inCluster = { provider: cluster.kubernetesProvider, dependsOn: [readyGate(cluster)] };
  const live = new DataKubernetesResources(scope, "StorageClasses", {
    ...inCluster,
    ...TYPE,
    labelSelector: `!${OUR_LABEL}`,
  });

  const storageClass = new StorageClassV1(scope, "StorageClass", {
    ...inCluster,
    metadata: {
      name,
      labels: { [OUR_LABEL]: "aws-ebs-csi-driver" },
      annotations: { [IS_DEFAULT]: `${isDefault}` },
    },
    storageProvisioner: "ebs.csi.aws.com",
    parameters: { type: "gp3", encrypted: "true", ...(kmsKeyArn && { kmsKeyId: kmsKeyArn }) },
    volumeBindingMode: "WaitForFirstConsumer",
    allowVolumeExpansion: true,
  });
  addDependencies(storageClass, dependsOn);
  precondition(
    scope,
    storageClass,
    hcl`!contains([for it in ${live.fqn}.objects : it.metadata.name], ${name})`,
    `the cluster already has a StorageClass "${name}". Delete it, which does not affect its volumes, or set another storageClassName.`,
  );
  if (isDefault) {
    const rivals = hcl`join(", ", [for it in ${live.fqn}.objects : it.metadata.name
      if it.metadata.name != ${takeDefaultFrom ?? ""} && anytrue([for mark in ${DEFAULT_MARKS} : try(it.metadata.annotations[mark], "") == "true"])])`;
    const rival = local(scope, "OtherDefaults", rivals);
    precondition(
      scope,
      storageClass,
      hcl`${rival} == ""`,
      `the default StorageClass is "${rival}", so claims that name no class would not get the encrypted "${name}". Set takeDefaultFrom to its name, or set defaultStorageClass: false to keep it.`,
    );
  }
  if (takeDefaultFrom !== undefined) {
    const annotations = Object.fromEntries(DEFAULT_MARKS.map((mark) => [mark, "false"]));
    const metadata = { name: takeDefaultFrom };
    const former = new Annotations(scope, "FormerDefault", {
      ...inCluster,
      ...TYPE,
      metadata,
      annotations,
      force: true,
    });
    addDependencies(former, dependsOn);
    addDependencies(storageClass, [former]);
  }
  return storageClass;
}
