import { hcl } from "../../terraform/expression";
import { NAME, NODE_USERNAME_PREFIX, NODES_GROUP } from "../principal";

// Terraform expressions that the plan's steps share. An `entry` is an expression for `{ username, groups }`.

/** Whether an entry is a node's. Kubernetes requires both the node username and the nodes group. */
export function looksLikeNode(entry: string): string {
  return hcl`${hasNodeUsername(hcl`${entry}.username`)} && contains(${entry}.groups, ${NODES_GROUP})`;
}

export function hasNodeUsername(username: string): string {
  return hcl`startswith(${username}, ${NODE_USERNAME_PREFIX})`;
}

export function isName(value: string): string {
  return hcl`try(regex(${NAME.pattern}, ${value}) == ${value}, false)`;
}

export function sortedSet(texts: string): string {
  return hcl`keys({ for text in ${texts} : text => 1... })`;
}

export const WHOLE_ACCOUNT = "the whole account";

/** An entry as the plan shows it: `dev [viewers]`. */
export function textOf(username: string, groups: string): string {
  return hcl`trimspace(format("%s [%s]", ${username}, join(", ", ${groups})))`;
}

/**
 * Joins lists of rows by their `key`, into one row for each key.
 *
 * Looking each key up in a map would be quadratic, since a function call walks its whole argument.
 */
export function joinByKey(defaults: object, ...tables: string[]): string {
  return hcl`[for parts in { for part in concat(${tables}...) : part.key => part... } : merge(${defaults}, parts...)]`;
}

/** Adds fields to each row. In their expressions the row is `p`, for principal. */
export function withFields(rows: string, fields: Record<string, string>): string {
  return hcl`[for p in ${rows} : merge(p, ${fields})]`;
}
