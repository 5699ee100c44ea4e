import { Construct } from "constructs";
import { ACCOUNT_ID } from "../../iam/names";
import { hcl, lazyLocal, local } from "../../terraform/expression";
import { Rule } from "../../terraform/validation";
import { ARN_RULES, principalIdAtPlan, REVOKED, withoutPath } from "../principal";
import { MAX_BYTES, MAX_ENTRIES, TOO_LARGE } from "./limits";
import { isName, looksLikeNode, sortedSet } from "./terms";

/** Terraform expressions for all that an owner declares. */
export interface DeclaredRows {
  /** Rows of `{ source, list, arn, username, groups, is_node, is_written, is_literal }` that were checked at synth. */
  readonly checked: string;
  /** Rows of that shape from tokens. Those from module YAML lack the last three fields. */
  readonly unchecked: string;
  /** Rows of `{ source, id }`. */
  readonly accounts: string;
  /** Rows of `{ source, id }`, where the id is an ARN or an account's. */
  readonly revoked: string;
  /** Called at synth. Without unchecked rows, the plan merges the checked rows only once. */
  readonly hasUnchecked: () => boolean;
}

/** Terraform expressions for what the code asks for. The order of input has no effect on them. */
export interface EntryList {
  /** Rows of `{ id, arn, username, groups, is_node, rows }`, one for each principal. */
  readonly principals: string;
  /** The same from the checked rows alone, so it is known in every plan. */
  readonly literalPrincipals: string;
  /** Rows of `{ arn, username, groups, principal }`, one for each entry in aws-auth. No username is "". */
  readonly entries: string;
  /** Account ids. */
  readonly accounts: string;
  /** The principal ids and account ids that must have no entry. */
  readonly revoked: string;
  /** `{ entries, accounts }` for the chart, without `principal`. */
  readonly forChart: string;
  /** A digest of `forChart`, for the ownership record. */
  readonly digest: string;
  /** A list of messages. Unless it is empty, the rest is incomplete. */
  readonly problems: string;
}

/** What terraform-aws-eks has output where a node role's ARN belongs: nothing, or a Fargate profile. */
const NO_NODE_ROLE = /^\s*$|:fargateprofile\//;

export function mergeEntries(parent: Construct, declared: DeclaredRows): EntryList {
  const scope = new Construct(parent, "List");
  const step = (id: string, value: string): string => local(scope, id, value);

  // Counted first, so that too many are refused before the slow steps.
  const uncheckedCount = step(
    "UncheckedCount",
    hcl`length({ for row in ${declared.unchecked} : try(${principalIdAtPlan(hcl`row.arn`)}, "") => 1... if try(row.is_written, true) })`,
  );
  const judged = judgeRows(scope, hcl`[for row in ${declared.unchecked} : row if ${uncheckedCount} <= ${MAX_ENTRIES}]`);
  const revokedRows = step("RevokedRows", withValidity(declared.revoked, REVOKED));
  const revoked = step(
    "Revoked",
    sortedSet(hcl`[for row in ${revokedRows} : ${principalIdAtPlan(hcl`row.id`)} if row.valid]`),
  );

  const literalPrincipals = step("LiteralPrincipals", unite(declared.checked));
  const allRows = hcl`concat(${declared.checked}, [for item in ${judged} : item.row if item.problem == ""])`;
  const united = lazyLocal(scope, "United", () => (declared.hasUnchecked() ? unite(allRows) : literalPrincipals));
  const principals = step("Principals", hcl`[for p in ${united} : p if !contains(${revoked}, p.id)]`);
  const entries = step(
    "Entries",
    hcl`flatten([for p in ${principals} : [
      for arn in p.arns : { arn = arn, username = p.username, groups = p.groups, principal = p }
    ] if p.is_written])`,
  );

  const accountRows = step("AccountRows", withValidity(declared.accounts, ACCOUNT_ID));
  const accounts = step(
    "Accounts",
    sortedSet(hcl`setsubtract([for row in ${accountRows} : tostring(row.id) if row.valid], ${revoked})`),
  );
  const forChart = step(
    "ForChart",
    hcl`{ entries = [for entry in ${entries} : { arn = entry.arn, username = entry.username, groups = entry.groups }], accounts = ${accounts} }`,
  );
  const json = step("Json", hcl`jsonencode(${forChart})`);
  const count = hcl`max(length(${entries}) + length(${accounts}), ${uncheckedCount})`;

  const explicit = hcl`concat(flatten([for p in ${united} : [for row in p.rows : { source = row.source, id = p.id }]]), ${accountRows})`;
  const problems = step(
    "Problems",
    hcl`flatten(${[
      hcl`[for item in ${judged} : format("%s: %s", item.row.source, item.problem) if item.problem != ""]`,
      invalidIds(accountRows, ACCOUNT_ID),
      invalidIds(revokedRows, REVOKED),
      hcl`[for p in ${principals} : format("%s give %q the usernames %s. Keep one.",
        join(" and ", p.rows[*].source), p.rows[0].arn, join(" and ", formatlist("%q", p.usernames)))
        if length(p.usernames) > 1]`,
      hcl`[for id in ${revoked} : [for row in ${explicit} : format("%s maps %q, which is also in revoke. Remove one of the two.", row.source, id)
        if row.id == id && !startswith(row.source, "moduleYaml")]]`,
      hcl`${count} > ${MAX_ENTRIES} || length(${json}) > ${MAX_BYTES} ? [format("%d entries do not fit. %s", ${count}, ${TOO_LARGE})] : []`,
    ]})`,
  );
  const digest = step("Digest", hcl`substr(sha256(${json}), 0, 16)`);
  return { principals, literalPrincipals, entries, accounts, revoked, forChart, digest, problems };
}

/** Rows of `{ row, problem }`, without the node rows that have no role. */
function judgeRows(scope: Construct, unchecked: string): string {
  const row = hcl`row`;
  const present = local(
    scope,
    "Present",
    hcl`[for row in ${unchecked} : merge({ is_node = try(${looksLikeNode(row)}, false), is_written = true }, row, {
      is_literal = false,
      username = [row.username, ""][row.username == null ? 1 : 0],
      groups = [row.groups, []][row.groups == null ? 1 : 0]
    }) if !try(${looksLikeNode(row)} && can(regex(${NO_NODE_ROLE}, coalesce(row.arn, " "))), false)]`,
  );
  const ofRule = (pick: (rule: Rule) => unknown): string =>
    hcl`${Object.fromEntries(Object.entries(ARN_RULES).map(([list, rule]) => [list, pick(rule)]))}[row.list]`;
  return local(
    scope,
    "Judged",
    hcl`[for row in ${present} : {
      row = row,
      problem = (
        !can(regex(${ofRule(({ pattern }) => pattern)}, row.arn))
          ? format("ARN %s %s", jsonencode(row.arn), ${ofRule(({ problem }) => problem)})
        : row.username != "" && !${isName(hcl`row.username`)}
          ? format("username %s is not a name. Use text on one line, in quotes if YAML could read it otherwise.", jsonencode(row.username))
        : !try(alltrue([for group in concat(row.groups, []) : ${isName(hcl`group`)}]), false)
          ? format("groups %s is not a list of names. List each on its own, in quotes if YAML could read it otherwise.", jsonencode(row.groups))
        : ""
      )
    }]`,
  );
}

/** Merges all the rows that name the same principal. */
function unite(rows: string): string {
  const byPrincipal = hcl`{ for row in ${rows} : ${principalIdAtPlan(hcl`row.arn`)} => row... }`;
  const usernames = sortedSet(hcl`[for row in rows : row.username if row.username != ""]`);
  const plainArns = hcl`[for row in rows : ${withoutPath(hcl`row.arn`)}]`;
  // A node role also keeps the form with its path, which managed node groups look for.
  const nodeArns = hcl`[for row in rows : row.arn if ${looksLikeNode(hcl`row`)}]`;
  return hcl`[for id, rows in ${byPrincipal} : [for names in [${usernames}] : {
    id = id,
    rows = rows,
    arn = sort(${plainArns})[0],
    arns = [for spellings in { for arn in concat(${plainArns}, ${nodeArns}) : lower(arn) => arn... } : sort(spellings)[0]],
    usernames = names,
    username = concat(names, [""])[0],
    groups = ${sortedSet(hcl`flatten(rows[*].groups)`)},
    is_node = [for row in rows : 1 if row.is_node] != [],
    is_written = [for row in rows : 1 if row.is_written] != []
  }][0]]`;
}

function withValidity(rows: string, { pattern }: Rule): string {
  return hcl`[for row in ${rows} : merge(row, { valid = can(regex(${pattern}, row.id)) })]`;
}

function invalidIds(rows: string, { problem }: Rule): string {
  return hcl`[for row in ${rows} : format("%s %s %s", row.source, jsonencode(row.id), ${problem}) if !row.valid]`;
}
