export const ACCOUNT = "123456789012";
export const role = (name: string) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
export const user = (name: string) => `arn:aws:iam::${ACCOUNT}:user/${name}`;

export const ADMINS = ["system:masters"];
export const NODE_USERNAME = "system:node:{{EC2PrivateDNSName}}";
export const NODE_GROUPS = ["system:bootstrappers", "system:nodes"];
export const WINDOWS_GROUPS = ["eks:kube-proxy-windows", ...NODE_GROUPS];

/** An entry as EKS writes it for a managed node group. */
export const nodeEntry = (name: string, groups = NODE_GROUPS) => ({
  rolearn: role(name),
  username: NODE_USERNAME,
  groups,
});

/** A mapping for the code, and the entry that it should become. */
export const person = (name: string, groups = ["viewers"]) => ({ arn: role(name), username: name, groups });
export const personEntry = (name: string, groups = ["viewers"]) => ({ rolearn: role(name), username: name, groups });

/** What terraform-aws-eks v18 and v19 output for these node roles' ARNs. */
export function moduleOutput(...arns: string[]): string {
  const entries = arns.map(
    (arn) =>
      `    - rolearn: ${arn}\n      username: ${NODE_USERNAME}\n      groups:\n${NODE_GROUPS.map((group) => `        - ${group}\n`).join("")}`,
  );
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: aws-auth\n  namespace: kube-system\ndata:\n  mapRoles: |\n${entries.join("")}`;
}
