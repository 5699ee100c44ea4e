import { Construct } from "constructs";
import { hcl, local } from "../../terraform/expression";
import { DecisionInput } from "./decisions";
import { READING_RULES } from "./live";
import { sortedSet } from "./terms";

export interface OrdersInput extends DecisionInput {
  readonly decisions: string;
  /** The decisions that get a line in this plan. */
  readonly reported: string;
}

/** The values from which the chart writes aws-auth. After an apply, the next plan works out the same ones. */
export function ordersForChart(parent: Construct, input: OrdersInput): Record<string, unknown> {
  const scope = new Construct(parent, "Orders");
  const { list, live, decisions } = input;
  const declared = local(scope, "Declared", hcl`[for p in ${decisions} : p if p.is_declared && !p.is_account]`);
  const changed = local(scope, "Changed", hcl`[for p in ${decisions} : p if p.changes]`);

  // The apply changes no entry but those that the plan saw, and only while they are as it saw them.
  const plan = hcl`{
    stamp = format("%s from version %s", plantimestamp(), coalesce(${live.resourceVersion}, "0")),
    resourceVersion = ${live.resourceVersion},
    saw = { for p in ${changed} : p.key => join(" ", ${sortedSet(hcl`p.live[*].digest`)}) if p.exists },
    removes = [for p in ${changed} : p.key if p.is_removed]
  }`;
  const isCurrent = local(
    scope,
    "IsCurrent",
    hcl`${changed} == [] && ${input.reported} == [] && ${live.stamp} != "" && ${live.recordedDigest} == ${list.digest}`,
  );

  const inherited = hcl`p.username != "" || p.is_node || p.new_username == p.default_username ? "" : p.new_username`;
  const notes = hcl`{ for p in ${declared} : p.key => { signature = p.signature, username = ${inherited} }
    if p.is_node || p.has_two_lines || ${inherited} != "" }`;
  return {
    reading: READING_RULES,
    list: list.forChart,
    digest: list.digest,
    revoked: list.revoked,
    usernames: hcl`{ for p in ${declared} : p.key => p.new_username if p.username == "" }`,
    nodes: hcl`{ for p in ${declared} : p.key => true if p.is_node }`,
    memory: {
      // With nothing to change, reuse the last plan, so that the release's values show no diff.
      plan: local(scope, "Plan", hcl`[try(${live.memory}.plan, null), ${plan}][${isCurrent} ? 0 : 1]`),
      notes: local(scope, "Notes", notes),
      accessEntries: hcl`{ for p in ${decisions} : p.key => p.grants if p.has_access_entry }`,
    },
  };
}
