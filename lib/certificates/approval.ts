import {
  ClusterRoleBindingV1,
  ClusterRoleBindingV1Subject,
} from "@cdktf/provider-kubernetes/lib/cluster-role-binding-v1";
import { ClusterRoleV1 } from "@cdktf/provider-kubernetes/lib/cluster-role-v1";
import { Construct } from "constructs";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../kubernetes/names";
import { fail } from "../terraform/errors";
import { verbatim } from "../terraform/escaping";
import { grantId } from "../terraform/grant-id";
import { DependencyOptions } from "../terraform/ordering";
import { singleton } from "../terraform/registry";
import { check } from "../terraform/validation";
import { ISignerCa } from "./certificate";

/** Who may approve requests. Set one of `group`, `user` and `serviceAccount`. */
export interface Approver extends DependencyOptions {
  /**
   * A Kubernetes group.
   *
   * @default - none
   */
  readonly group?: string;

  /**
   * A Kubernetes username.
   *
   * @default - none
   */
  readonly user?: string;

  /**
   * A service account's name.
   *
   * @default - none
   */
  readonly serviceAccount?: string;

  /**
   * The service account's namespace.
   *
   * @default - required with `serviceAccount`
   */
  readonly namespace?: string;
}

const RBAC = "rbac.authorization.k8s.io";
const apiGroups = ["certificates.k8s.io"];

/** Lets someone approve and deny the requests for one signer, and no other's. */
export function grantApproval(
  signer: ISignerCa,
  signerName: string,
  id: string,
  approver: Approver,
): ClusterRoleBindingV1 {
  const provider = signer.cluster.kubernetesProvider;
  const roleName = `signer-ca:${signer.issuerName}:approver`;
  const makeRole = (scope: Construct, roleId: string): ClusterRoleV1 =>
    new ClusterRoleV1(scope, roleId, {
      provider,
      dependsOn: [signer],
      metadata: { name: roleName },
      rule: [
        { apiGroups, resources: ["certificatesigningrequests"], verbs: ["get", "list", "watch"] },
        { apiGroups, resources: ["certificatesigningrequests/approval"], verbs: ["update", "patch"] },
        { apiGroups, resources: ["signers"], resourceNames: [signerName], verbs: ["approve"] },
      ],
    });
  return new ClusterRoleBindingV1(signer, grantId(signer, "Approve", id), {
    provider,
    dependsOn: [singleton(signer, "ApproverRole", makeRole), ...(approver.dependsOn ?? [])],
    metadata: { name: `${roleName}:${id}` },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: roleName },
    subject: [verbatim(subjectOf(signer, approver))],
  });
}

function subjectOf(
  scope: Construct,
  { group, user, serviceAccount, namespace }: Approver,
): ClusterRoleBindingV1Subject {
  if ([group, user, serviceAccount].filter(Boolean).length !== 1 || !serviceAccount !== !namespace) {
    fail(scope, "grantApprove takes exactly one of: group, user, or serviceAccount with its namespace.");
  }
  if (!serviceAccount) return { apiGroup: RBAC, kind: group ? "Group" : "User", name: (group || user)! };
  return {
    kind: "ServiceAccount",
    name: check(scope, "serviceAccount", serviceAccount, DNS_SUBDOMAIN),
    namespace: check(scope, "namespace", namespace!, DNS_LABEL),
  };
}
