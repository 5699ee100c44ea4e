import { hcl } from "../../terraform/expression";

// The names and digests of the ownership record, which users' clusters hold. The chart has them too.

export const RECORD_PREFIX = "cdktf-eks-kit/owner.";
export const STAMP_PREFIX = "cdktf-eks-kit/stamp.";
export const MARKER_PREFIX = "aws-auth-owner-";

/** How the record names an ARN or an account. */
export function keyOf(arn: string): string {
  return hcl`substr(sha256(lower(${arn})), 0, 12)`;
}

/** How the record describes an entry. The groups must be sorted. */
export function digestOf(username: string, groups: string): string {
  return hcl`substr(sha256(join("\n", concat([${username}], ${groups}))), 0, 8)`;
}
