import { Token } from "cdktf";
import { ROLE_ARN } from "../iam/names";
import { InputError } from "../terraform/errors";
import { Rule, satisfies } from "../terraform/validation";
import { IdentityMapping, NodeRoleMapping, NodeType } from "./mappings";

/** A checked mapping, on its way to either writer. */
export interface Principal extends IdentityMapping {
  /** Where the user declared it, such as `roles[1]`. */
  readonly source: string;
  readonly list: "mapRoles" | "mapUsers";
  readonly groups: string[];
  readonly nodeType?: NodeType;
}

export const ARN_RULES: Record<Principal["list"], Rule> = {
  mapRoles: ROLE_ARN,
  mapUsers: {
    pattern:
      /^arn:aws[a-z-]*:(iam::\d{12}:(root|user\/([!-~]+\/)?[\w+=,.@-]{1,64})|sts::\d{12}:federated-user\/[\w+=,.@-]+)$/,
    problem: `is not an IAM user's ARN. Use the form "arn:aws:iam::111122223333:user/Name".`,
  },
};

/** A username or a group. */
export const NAME: Rule = {
  pattern: /^[^\x00-\x1f\x7f-\x9f]+$/,
  problem: "is not a name. Use text on one line.",
};

export const NODE_USERNAME_PREFIX = "system:node:";

/** Replacing this with ":role/" gives the only form of a role's ARN that aws-auth matches. */
export const ROLE_PATH = /:role\/.*\//;

const NODE_GROUPS = ["system:bootstrappers", "system:nodes"];
const NODE_IDENTITIES: Record<NodeType, { username: string; groups: string[] }> = {
  LINUX: { username: "system:node:{{EC2PrivateDNSName}}", groups: NODE_GROUPS },
  WINDOWS: { username: "system:node:{{EC2PrivateDNSName}}", groups: [...NODE_GROUPS, "eks:kube-proxy-windows"] },
  FARGATE: { username: "system:node:{{SessionName}}", groups: [...NODE_GROUPS, "system:node-proxier"] },
  HYBRID: { username: "system:node:{{SessionName}}", groups: NODE_GROUPS },
};

export function identityPrincipal(source: string, list: Principal["list"], mapping: IdentityMapping): Principal {
  const { arn, username, groups = [] } = mapping;
  checkArn(`${source}.arn`, list, arn);
  if (username !== undefined) checkName(`${source}.username`, username);
  if (!Array.isArray(groups))
    throw new InputError(`${source}.groups ${JSON.stringify(groups)} is not a list. Put it in brackets.`);
  groups.forEach((group, index) => checkName(`${source}.groups[${index}]`, group));
  return { ...mapping, source, list, groups };
}

export function nodePrincipal(source: string, { type = NodeType.LINUX, ...mapping }: NodeRoleMapping): Principal {
  checkArn(`${source}.arn`, "mapRoles", mapping.arn);
  if (!Object.hasOwn(NODE_IDENTITIES, type)) {
    throw new InputError(`${source}.type "${type}" is unknown. Use one of ${Object.keys(NODE_IDENTITIES).join(", ")}.`);
  }
  return { ...mapping, ...NODE_IDENTITIES[type], source, list: "mapRoles", nodeType: type };
}

/** Equal for two ARNs that the cluster takes for one principal. */
export function principalId(arn: string): string {
  return Token.isUnresolved(arn) ? arn : arn.replace(ROLE_PATH, ":role/").toLowerCase();
}

export function hasTokens({ arn, username, groups }: Principal): boolean {
  return [arn, username, groups, ...groups].some(Token.isUnresolved);
}

function checkName(prop: string, name: string): void {
  if (!satisfies(name, NAME)) throw new InputError(`${prop} ${JSON.stringify(name)} ${NAME.problem}`);
}

function checkArn(prop: string, list: Principal["list"], arn: string): void {
  if (Token.isUnresolved(arn) || satisfies(arn, ARN_RULES[list])) return;
  throw new InputError(`${prop} ${JSON.stringify(arn)} ${commonMistake(String(arn)) ?? ARN_RULES[list].problem}`);
}

function commonMistake(arn: string): string | undefined {
  const [, partition, account, role] = /^arn:([\w-]+):sts::(\d+):assumed-role\/([^/]+)/.exec(arn) ?? [];
  if (role) return `is a session, which aws-auth never matches. Use "arn:${partition}:iam::${account}:role/${role}".`;
  if (arn.includes(":instance-profile/"))
    return "is an instance profile, which aws-auth never matches. Use the ARN of its role.";
  if (arn.includes(":group/"))
    return "is an IAM group, which aws-auth never matches. Map a role that its members assume.";
  if (satisfies(arn, ARN_RULES.mapRoles)) return "is a role. List it in roles.";
  if (satisfies(arn, ARN_RULES.mapUsers)) return "is a user. List it in users.";
  return undefined;
}
