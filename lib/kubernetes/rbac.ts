import {
  ClusterRoleBindingV1,
  ClusterRoleBindingV1Config,
  ClusterRoleBindingV1Subject,
} from "@cdktf/provider-kubernetes/lib/cluster-role-binding-v1";
import { ClusterRoleV1, ClusterRoleV1Rule } from "@cdktf/provider-kubernetes/lib/cluster-role-v1";
import { RoleBindingV1 } from "@cdktf/provider-kubernetes/lib/role-binding-v1";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../connection/connection-base";
import { escapeTemplates } from "../terraform/escaping";

export const RBAC_GROUP = "rbac.authorization.k8s.io";

interface RbacObject {
  readonly cluster: IEksConnection;
  readonly name: string;
  readonly dependsOn: ITerraformDependable[];
}

export interface Binding extends RbacObject {
  /** The name of a ClusterRole. */
  readonly roleName: string;
  readonly subject: ClusterRoleBindingV1Subject;
}

export function clusterRole(
  scope: Construct,
  id: string,
  { cluster, name, dependsOn, rules }: RbacObject & { readonly rules: ClusterRoleV1Rule[] },
): ClusterRoleV1 {
  return new ClusterRoleV1(scope, id, {
    provider: cluster.kubernetesProvider,
    dependsOn,
    metadata: { name },
    rule: rules,
  });
}

/** Gives a subject a ClusterRole in the whole cluster. */
export function bindInCluster(scope: Construct, id: string, binding: Binding): ClusterRoleBindingV1 {
  return new ClusterRoleBindingV1(scope, id, bindingConfig(binding));
}

/** Gives a subject a ClusterRole in one namespace. */
export function bindInNamespace(scope: Construct, id: string, namespace: string, binding: Binding): RoleBindingV1 {
  return new RoleBindingV1(scope, id, { ...bindingConfig(binding), metadata: { name: binding.name, namespace } });
}

export function serviceAccountSubject(namespace: string, name: string): ClusterRoleBindingV1Subject {
  return { kind: "ServiceAccount", name, namespace };
}

function bindingConfig({ cluster, name, dependsOn, roleName, subject }: Binding): ClusterRoleBindingV1Config {
  return {
    provider: cluster.kubernetesProvider,
    dependsOn,
    metadata: { name },
    roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: roleName },
    subject: [escapeTemplates(subject)],
  };
}
