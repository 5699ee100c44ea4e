import { Lazy, Token } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "../terraform/errors";
import { escapeTemplates } from "../terraform/escaping";
import { hcl } from "../terraform/expression";
import { readJsonProp } from "../terraform/plain-data";
import { INLINE_POLICIES_LIMIT } from "./policy-size";

/** A statement in IAM's own spelling: `Effect`, `Action`, `Resource` and so on. */
export type Statement = Record<string, unknown>;

/** The JSON of a policy, as a token. Pass a function for statements that are complete only at synth. */
export function policyDocument(statements: Statement[] | (() => Statement[])): string {
  const Statement = Array.isArray(statements) ? statements : Lazy.anyValue({ produce: statements });
  return hcl`jsonencode(${{ Version: "2012-10-17", Statement }})`;
}

/** Checks users' policies for one role, and returns each as a resource's attribute. */
export function readPolicyDocuments(scope: IConstruct, documents: Record<string, string>): Record<string, string> {
  let size = 0;
  const read = Object.entries(documents).map(([id, text]) => {
    const policy = readJsonProp(scope, `policyDocuments.${id}`, text);
    if (policy === undefined) return [id, escapeTemplates(text)];
    if (!policy.Statement) fail(scope, `policyDocuments.${id} has no Statement. Give a whole IAM policy.`);
    const json = JSON.stringify(policy);
    if (!Token.isUnresolved(json)) size += json.replace(/\s/g, "").length;
    return [id, escapeTemplates(json)];
  });
  if (size > INLINE_POLICIES_LIMIT) {
    fail(
      scope,
      `policyDocuments have ${size} characters, and a role's inline policies may have ${INLINE_POLICIES_LIMIT}. Make managed policies of some, and use policyArns.`,
    );
  }
  return Object.fromEntries(read);
}
