import { Lazy } from "cdktf";
import { hcl } from "../terraform/expression";

/** A statement in IAM's own spelling: `Effect`, `Action`, `Resource` and so on. */
export type Statement = Record<string, unknown>;

/** The JSON of a policy, as a token. Pass a function for statements that are complete only at synth. */
export function policyDocument(statements: Statement[] | (() => Statement[])): string {
  const Statement = Array.isArray(statements) ? statements : Lazy.anyValue({ produce: statements });
  return hcl`jsonencode(${{ Version: "2012-10-17", Statement }})`;
}
