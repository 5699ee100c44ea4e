import { Construct } from "constructs";
import { hcl, lazyLocal, local, replaceMatches } from "../../terraform/expression";
import { AuthMode } from "../mappings";
import { Declarations } from "./declarations";
import { LiveCluster } from "./live";
import { digestOf } from "./record";
import { textOf, WHOLE_ACCOUNT } from "./terms";

// What a reviewer reads. Terraform shows the difference in the release's values, so the text goes there.

/** Later plans read the lines back from the marker, which must hold them. */
export const MAX_LINES = 1000;

/** YAML, in which Helm reads its values, refuses these. */
const UNPRINTABLE = new RegExp("[\\x7f-\\x9f\uFFFE\uFFFF]");

export interface PlanTextInput {
  readonly owner: string;
  readonly mode: AuthMode;
  readonly declarations: Declarations;
  readonly live: LiveCluster;
  readonly decisions: string;
}

export interface PlanText {
  /** The release's values that the plan prints. */
  readonly values: string[];
  /** A Terraform list of the decisions that get a line in this plan. */
  readonly reported: string;
}

export function writePlanText(
  parent: Construct,
  { owner, mode, declarations, live, decisions }: PlanTextInput,
): PlanText {
  const scope = new Construct(parent, "Text");
  const { list } = declarations;
  const reported = local(scope, "Reported", hcl`[for p in ${decisions} : p if p.arn != "" && ${needsLine(live)}]`);
  const lines = local(scope, "Lines", linesFor(scope, reported));

  // The lines of earlier deploys stay, or the plan after an apply would not be empty.
  const earlier = (name: string): string => hcl`try(${live.memory}[${name}], {})`;
  const dated = hcl`{ for arn, line in ${lines} : format("%s %s", plantimestamp(), arn) => line }`;
  const isFull = hcl`length(${earlier("later")}) + length(${lines}) > ${MAX_LINES}`;
  const later = hcl`merge([${earlier("later")}, {}][${isFull} && length(${lines}) > 0 ? 1 : 0], ${dated})`;

  const [accounts, revoked] = (["literalAccounts", "literalRevoked"] as const).map((name) =>
    lazyLocal(scope, name, () => declarations[name]),
  );
  const withTokens = hcl`[for p in ${list.principals} : p if [for row in p.rows : 1 if !row.is_literal] != []]`;
  const values = [
    mode === AuthMode.API
      ? `# Access entries go with their own resources. If this release of owner "${owner}" is destroyed, nodes stay in aws-auth.`
      : `# If this release is destroyed or replaced, the entries of owner "${owner}" stay in aws-auth and keep working.`,
    hcl`jsonencode({ access = ${accessLines(list.literalPrincipals, accounts, revoked)} })`,
    // Terraform prints the neighbours of a changed item in full, so a short heading separates the long items.
    "# Mappings with tokens, and module YAML:",
    hcl`jsonencode({ accessFromTokens = ${accessLines(withTokens, hcl`setsubtract(${list.accounts}, ${accounts})`, hcl`setsubtract(${list.revoked}, ${revoked})`)} })`,
    "# What the first deploy does to the entries that it finds in aws-auth:",
    hcl`${live.wasDeployed} ? jsonencode({ first = ${earlier("first")} }) : jsonencode({ first = ${lines} })`,
    "# What a later deploy does in aws-auth, where that differs from the changes above:",
    hcl`${live.wasDeployed} ? jsonencode({ later = ${later} }) : jsonencode({ later = {} })`,
    "# For the chart:",
  ];
  return { values, reported };
}

/** A line for each principal that the code names. It is the same in every mode, so a move shows no loss. */
function accessLines(principals: string, accounts: string, revoked: string): string {
  return hcl`merge(
    { for p in ${principals} : p.arn => format(p.is_node ? "%s (a node never loses a group)" : "%s", ${textOf(hcl`p.username`, hcl`p.groups`)}) },
    { for id in ${accounts} : id => ${WHOLE_ACCOUNT} },
    { for id in toset(${revoked}) : id => "revoked: no entry in aws-auth" }
  )`;
}

/** Whether the changes to the access lines alone would give a reader a wrong idea of what happens to `p`. */
function needsLine(live: LiveCluster): string {
  const isSameInCode = hcl`p.last == p.signature || p.is_node && p.last == p.node_digest && p.is_declared`;
  const wasAsShown = hcl`p.exists
    ? length(p.live) == 1 && (p.last == p.current.digest || p.last == ${digestOf("", hcl`p.current.groups`)} && p.current.username == p.default_username)
    : p.last == "" && !p.has_dormant_entry`;
  const willBeAsShown = hcl`p.is_declared
    ? !p.has_two_lines && p.new_groups == p.groups && contains([p.username, p.default_username], p.new_username)
    : p.is_removed && p.others == [] && !p.has_access_entry`;
  const isAffected = hcl`!${live.wasDeployed} || p.has_access_entry != p.had_access_entry`;
  return hcl`${isSameInCode} ? p.changes || p.exists && !p.is_declared && ${isAffected} : !(${wasAsShown} && ${willBeAsShown})`;
}

/** A map from ARN to `old -> new`, or to `stays: old`. Removals come first, in case not all of them fit. */
function linesFor(scope: Construct, reported: string): string {
  const owners = hcl`join(" or ", formatlist("owner %q", distinct(p.others[*].owner)))`;
  const isShared = hcl`p.others != []`;
  const before = hcl`!p.exists ? "no entry" : ${currentText()}`;
  const after = hcl`p.is_account ? ${WHOLE_ACCOUNT} : p.is_declared ? ${textOf(hcl`p.new_username`, hcl`p.new_groups`)} : "no entry"`;
  const movesToAccessEntry = hcl`p.exists && !p.is_declared && p.has_access_entry`;
  const reason = hcl`p.is_declared ? (p.has_dormant_entry && !p.exists ? "its entry with a path never worked" : p.has_two_lines ? "a token or module YAML maps it too" : "")
    : p.is_revoked ? (${isShared} ? format("revoked, though %s maps it", ${owners}) : "revoked")
    : p.is_removed ? (${isShared} ? format("it stays if %s is still deployed", ${owners}) : p.own == [] ? "unmanaged" : p.last == "" ? "this owner granted it earlier" : "")
    : p.is_node ? "a node role"
    : ${isShared} ? format("written by %s", ${owners})
    : p.own != [] ? "this owner granted it earlier, and the next deploy removes it" : "unmanaged"`;
  const line = hcl`${movesToAccessEntry} ? format("%s -> its access entry", ${before}) : trimsuffix(format("%s (%s)",
    p.changes ? format("%s -> %s", ${before}, ${after}) : format("stays: %s", ${before}), ${reason}), " ()")`;

  const ordered = local(
    scope,
    "Ordered",
    hcl`concat([for p in ${reported} : p if p.is_removed], [for p in ${reported} : p if p.changes && !p.is_removed], [for p in ${reported} : p if !p.changes])`,
  );
  const printable = (text: string): string => replaceMatches(text, UNPRINTABLE, "?");
  return hcl`merge(
    { for index, p in ${ordered} : ${printable(hcl`p.arn`)} => ${printable(line)} if index < ${MAX_LINES} },
    { for more in [length(${ordered}) - ${MAX_LINES}] : "more" => format("%d more entries are not listed", more) if more > 0 }
  )`;
}

/** The entry of `p` that the cluster uses now. */
export function currentText(): string {
  return hcl`startswith(lower(p.arn), "arn:") ? ${textOf(hcl`p.current.username`, hcl`p.current.groups`)} : ${WHOLE_ACCOUNT}`;
}
