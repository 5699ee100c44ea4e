import { Construct } from "constructs";
import { ACCOUNT_ID } from "../../iam/names";
import { hcl, local, replaceMatches } from "../../terraform/expression";
import { ARN_RULES, NAME, NODE_USERNAME_PREFIX, ROLE_PATH } from "../principal";
import { MAX_BYTES, MAX_ENTRIES, TOO_LARGE } from "./limits";

/** Terraform expressions for all that an owner declares. */
export interface Declared {
  /** Rows of `{ source, list, arn, username, groups }` that were checked at synth. */
  readonly checked: string;
  /** Rows of that shape from tokens and module YAML. */
  readonly unchecked: string;
  /** Rows of `{ source, id }`. */
  readonly accounts: string;
}

/** Terraform expressions for what goes to the cluster. The order of input has no effect on them. */
export interface EntryList {
  /** Rows of `{ arn, username, groups }`, one for each ARN. No username is "". */
  readonly entries: string;
  /** Account ids. */
  readonly accounts: string;
  /** The two together as JSON, for the chart. */
  readonly json: string;
  /** A list of messages. Unless it is empty, the other three are incomplete. */
  readonly problems: string;
}

/** What terraform-aws-eks has output where a node role's ARN belongs: nothing, or a Fargate profile. */
const NO_NODE_ROLE = /^\s*$|:fargateprofile\//;

export function mergeEntries(parent: Construct, declared: Declared): EntryList {
  const scope = new Construct(parent, "List");
  const step = (id: string, value: string): string => local(scope, id, value);
  const isName = (value: string): string => hcl`try(regex(${NAME.pattern}, ${value}) == ${value}, false)`;
  const withoutPath = (arn: string): string => replaceMatches(arn, ROLE_PATH, ":role/");

  const present = step(
    "Present",
    hcl`[for row in ${declared.unchecked} : merge(row, {
      username = [row.username, ""][row.username == null ? 1 : 0],
      groups = [row.groups, []][row.groups == null ? 1 : 0]
    }) if !try(startswith(row.username, ${NODE_USERNAME_PREFIX}) && can(regex(${NO_NODE_ROLE}, coalesce(row.arn, " "))), false)]`,
  );
  const judged = step(
    "Judged",
    hcl`[for row in ${present} : {
      row = row,
      problem = (
        !can(regex(row.list == "mapRoles" ? ${ARN_RULES.mapRoles.pattern} : ${ARN_RULES.mapUsers.pattern}, row.arn))
          ? format("ARN %s %s", jsonencode(row.arn), row.list == "mapRoles" ? ${ARN_RULES.mapRoles.problem} : ${ARN_RULES.mapUsers.problem})
        : row.username != "" && !${isName(hcl`row.username`)}
          ? format("username %s is not a name. Use text on one line, in quotes if YAML could read it otherwise.", jsonencode(row.username))
        : !try(alltrue([for group in concat(row.groups, []) : ${isName(hcl`group`)}]), false)
          ? format("groups %s is not a list of names. List each on its own, in quotes if YAML could read it otherwise.", jsonencode(row.groups))
        : ""
      )
    }]`,
  );
  const byPrincipal = step(
    "ByPrincipal",
    hcl`{ for row in concat(${declared.checked}, [for item in ${judged} : item.row if item.problem == ""]) :
      lower(${withoutPath(hcl`row.arn`)}) => row... }`,
  );
  const principals = step(
    "Principals",
    hcl`[for rows in ${byPrincipal} : {
      rows = rows,
      usernames = keys({ for row in rows : row.username => 1... if row.username != "" }),
      groups = keys({ for group in flatten(rows[*].groups) : group => 1... }),
      node_arns = [for row in rows : row.arn if startswith(row.username, ${NODE_USERNAME_PREFIX})]
    }]`,
  );
  // A node role also keeps the form with its path, which managed node groups look for.
  const entries = step(
    "Entries",
    hcl`flatten([for principal in ${principals} : [
      for spellings in { for arn in concat([for row in principal.rows : ${withoutPath(hcl`row.arn`)}], principal.node_arns) : lower(arn) => arn... } :
        { arn = sort(spellings)[0], username = concat(principal.usernames, [""])[0], groups = principal.groups }
    ]])`,
  );
  const accountRows = step(
    "AccountRows",
    hcl`[for row in ${declared.accounts} : merge(row, { valid = can(regex(${ACCOUNT_ID.pattern}, row.id)) })]`,
  );
  const accounts = step("Accounts", hcl`keys({ for row in ${accountRows} : row.id => 1... if row.valid })`);
  const json = step("Json", hcl`jsonencode({ entries = ${entries}, accounts = ${accounts} })`);
  const count = hcl`length(${entries}) + length(${accounts})`;

  const problems = step(
    "Problems",
    hcl`flatten(${[
      hcl`[for item in ${judged} : format("%s: %s", item.row.source, item.problem) if item.problem != ""]`,
      hcl`[for row in ${accountRows} : format("%s %s %s", row.source, jsonencode(row.id), ${ACCOUNT_ID.problem}) if !row.valid]`,
      hcl`[for principal in ${principals} : format("%s give %q the usernames %s. Keep one.",
        join(" and ", principal.rows[*].source), principal.rows[0].arn, join(" and ", formatlist("%q", principal.usernames)))
        if length(principal.usernames) > 1]`,
      hcl`${count} > ${MAX_ENTRIES} || length(${json}) > ${MAX_BYTES} ? [format("%d entries do not fit. %s", ${count}, ${TOO_LARGE})] : []`,
    ]})`,
  );
  return { entries, accounts, json, problems };
}
