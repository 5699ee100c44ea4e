import { HttpReply, HttpRequest, jsonReply } from "../support/http";
import { KubernetesClient } from "./client";
import { Identities } from "./identities";

/** Each access policy allows about what a built-in ClusterRole does. */
const CLUSTER_ROLES: Record<string, string> = {
  AmazonEKSClusterAdminPolicy: "cluster-admin",
  AmazonEKSAdminPolicy: "admin",
  AmazonEKSEditPolicy: "edit",
  AmazonEKSViewPolicy: "view",
  AmazonEKSAutoNodePolicy: "system:node",
};

/** Stands in for EKS's authorizer, which the API server asks about whatever RBAC does not allow. */
export class AccessPolicies {
  private readonly bindings = new Map<string, Promise<unknown>>();

  constructor(
    private readonly identities: Identities,
    private readonly kube: () => KubernetesClient,
  ) {}

  public async review(request: HttpRequest): Promise<HttpReply> {
    const { apiVersion, kind, spec } = JSON.parse(request.body);
    const { resourceAttributes, nonResourceAttributes, extra } = spec;
    let allowed = false;
    for (const { policyArn, accessScope } of await this.identities.policiesOf(extra?.principalarn?.[0])) {
      const namespace: string = resourceAttributes?.namespace ?? "";
      const covers = (pattern: string) =>
        namespace !== "" &&
        (pattern.endsWith("*") ? namespace.startsWith(pattern.slice(0, -1)) : namespace === pattern);
      if (allowed || (accessScope.type === "namespace" && !accessScope.namespaces.some(covers))) continue;
      if (policyArn.endsWith("/AmazonEKSAdminViewPolicy")) {
        allowed = ["get", "list", "watch"].includes((resourceAttributes ?? nonResourceAttributes).verb);
        continue;
      }
      const user = await this.holderOf(CLUSTER_ROLES[policyArn.split("/")[1]]);
      const review = {
        apiVersion: "authorization.k8s.io/v1",
        kind,
        spec: { user, resourceAttributes, nonResourceAttributes },
      };
      allowed = (await this.kube().create(review)).status.allowed;
    }
    return jsonReply({ apiVersion, kind, status: { allowed } });
  }

  /** A user who has this ClusterRole and nothing else, so that RBAC can say what the role allows. */
  private async holderOf(role: string): Promise<string> {
    const name = `sandbox-policy:${role}`;
    if (!this.bindings.has(name)) this.bindings.set(name, this.kube().bind(role, { kind: "User", name }));
    await this.bindings.get(name);
    return name;
  }
}
