import type {
  ClusterRoleBindingV1,
  ClusterRoleBindingV1Subject,
} from "@cdktf/provider-kubernetes/lib/cluster-role-binding-v1";
import { Construct } from "constructs";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../kubernetes/names";
import { bindInCluster, clusterRole, RBAC_GROUP, serviceAccountSubject } from "../kubernetes/rbac";
import { grantId } from "../terraform/child-id";
import { fail } from "../terraform/errors";
import { DependencyOptions } from "../terraform/ordering";
import { singleton } from "../terraform/registry";
import { checkLiteral } from "../terraform/validation";
import { ISignerCa } from "./certificate";

/** Who may approve CertificateSigningRequests. Set exactly one of `group`, `user` and `serviceAccount`. */
export interface Approver extends DependencyOptions {
  /**
   * A Kubernetes group.
   *
   * @default - the approver is `user` or `serviceAccount`
   */
  readonly group?: string;

  /**
   * A Kubernetes username.
   *
   * @default - the approver is `group` or `serviceAccount`
   */
  readonly user?: string;

  /**
   * A service account's name.
   *
   * @default - the approver is `group` or `user`
   */
  readonly serviceAccount?: string;

  /**
   * The service account's namespace. Required with `serviceAccount`.
   *
   * @default - the approver is not a service account
   */
  readonly namespace?: string;
}

const apiGroups = ["certificates.k8s.io"];

/** Lets someone approve and deny the requests for one signer, and no other's. */
export function grantApproval(
  signer: ISignerCa,
  signerName: string,
  id: string,
  approver: Approver,
): ClusterRoleBindingV1 {
  const { cluster } = signer;
  const roleName = `signer-ca:${signer.issuerName}:approver`;
  const rules = [
    { apiGroups, resources: ["certificatesigningrequests"], verbs: ["get", "list", "watch"] },
    { apiGroups, resources: ["certificatesigningrequests/approval"], verbs: ["update", "patch"] },
    { apiGroups, resources: ["signers"], resourceNames: [signerName], verbs: ["approve"] },
  ];
  const role = singleton(signer, "ApproverRole", (scope, roleId) =>
    clusterRole(scope, roleId, { cluster, name: roleName, rules, dependsOn: [signer] }),
  );
  return bindInCluster(signer, grantId(signer, "Approve", id), {
    cluster,
    dependsOn: [role, ...(approver.dependsOn ?? [])],
    name: `${roleName}:${id}`,
    roleName,
    subject: subjectOf(signer, approver),
  });
}

function subjectOf(
  scope: Construct,
  { group, user, serviceAccount, namespace }: Approver,
): ClusterRoleBindingV1Subject {
  if ([group, user, serviceAccount].filter(Boolean).length !== 1 || !serviceAccount !== !namespace) {
    fail(scope, "grantApprove takes exactly one of: group, user, or serviceAccount with its namespace.");
  }
  if (!serviceAccount) return { apiGroup: RBAC_GROUP, kind: group ? "Group" : "User", name: (group || user)! };
  checkLiteral(scope, "serviceAccount", serviceAccount, DNS_SUBDOMAIN);
  return serviceAccountSubject(checkLiteral(scope, "namespace", namespace!, DNS_LABEL), serviceAccount);
}
