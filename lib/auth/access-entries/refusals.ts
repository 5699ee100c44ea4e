import { Token } from "cdktf";
import { NodeType } from "../mappings";
import { MASTERS, Principal } from "../principal";

export const ENTRY_TYPES: Record<NodeType, string> = {
  LINUX: "EC2_LINUX",
  WINDOWS: "EC2_WINDOWS",
  FARGATE: "FARGATE_LINUX",
  HYBRID: "HYBRID_LINUX",
  AUTO: "EC2",
};

/** The fix for a mapping that only aws-auth supports. */
export const KEEP_IN_CONFIG_MAP = "Keep it in a second EksAuthMap with mode CONFIG_MAP and another owner.";

/** A shape that EKS refuses in an access entry. Terraform evaluates the pattern too. */
export interface Refusal {
  readonly pattern: RegExp;
  readonly problem: string;
}

/** A value of a mapping, with the shapes that it must not have. */
export interface Screening {
  readonly prop: string;
  readonly value: string;
  readonly refusals: Refusal[];
}

const ARN_REFUSALS: Refusal[] = [
  {
    pattern: /:role\/(aws-service-role\/|AWSServiceRoleFor)/,
    problem: `is a service-linked role, which cannot have an access entry. ${KEEP_IN_CONFIG_MAP}`,
  },
  { pattern: /:federated-user\//, problem: `is a session, which cannot have an access entry. ${KEEP_IN_CONFIG_MAP}` },
  {
    pattern: /:role\/AWSReservedSSO_/,
    problem:
      "is an SSO role without its path, which an access entry needs. Use the ARN that IAM shows, with role/aws-reserved/sso.amazonaws.com/.",
  },
];

const USERNAME_REFUSALS: Refusal[] = [
  {
    pattern: /^(system|eks|aws|amazon|iam):/,
    problem:
      "has a prefix that EKS reserves in access entries. Choose another username, or list a node's role in nodeRoles.",
  },
  {
    pattern: /^[^:]*\{\{SessionName(Raw)?\}\}/,
    problem: 'needs a colon before {{SessionName}} in an access entry. Use a form such as "admin:{{SessionName}}".',
  },
];

const GROUP_REFUSALS: Refusal[] = [
  {
    pattern: /^system:/,
    problem: `is a system group, which an access entry cannot have. Use accessPolicies, nodeRoles, or "${MASTERS}" as a literal.`,
  },
];

/** What must be checked before a mapping can become an access entry. */
export function screenings({ source, arn, username, groups, nodeType }: Principal): Screening[] {
  const all = [{ prop: `${source}.arn`, value: arn, refusals: ARN_REFUSALS }];
  if (nodeType) return all;
  if (username !== undefined) all.push({ prop: `${source}.username`, value: username, refusals: USERNAME_REFUSALS });
  // The members of a list token are left for EKS to refuse.
  if (Token.isUnresolved(groups)) return all;
  return all.concat(
    groups
      .map((value, index) => ({ prop: `${source}.groups[${index}]`, value, refusals: GROUP_REFUSALS }))
      .filter(({ value }) => value !== MASTERS),
  );
}
