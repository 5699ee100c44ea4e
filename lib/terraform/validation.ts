import { TerraformResource, Token } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "./errors";
import { verbatim } from "./escaping";
import { hcl, revealed } from "./expression";

/** A shape that a string must have. */
export interface Rule {
  /** Terraform evaluates it too, so it has no lookaround. */
  readonly pattern: RegExp;
  readonly maxLength?: number;
  /** Follows the value in an error, and says the fix: "is not a … Use …". */
  readonly problem: string;
}

/**
 * Checks a prop: a literal now, and a token through a precondition on `guarded`, if that is given.
 * Returns the value.
 */
export function check(scope: IConstruct, prop: string, value: string, rule: Rule, guarded?: TerraformResource): string {
  if (typeof value !== "string" || !Token.isUnresolved(value)) {
    if (!satisfies(value, rule)) fail(scope, `${prop} ${JSON.stringify(value)} ${rule.problem}`);
  } else if (guarded) {
    const matches = hcl`can(regex(${rule.pattern}, ${value}))`;
    const condition = rule.maxLength ? hcl`try(${matches} && length(${value}) <= ${rule.maxLength}, false)` : matches;
    precondition(scope, guarded, condition, `${prop} ${hcl`jsonencode(${revealed(value)})`} ${rule.problem}`);
  }
  return value;
}

export function satisfies(value: unknown, rule: Rule): boolean {
  return typeof value === "string" && value.length <= (rule.maxLength ?? Infinity) && rule.pattern.test(value);
}

/** Refuses a token in the place of a list or a map whose members must be known at synth. */
export function checkWrittenOut(
  scope: IConstruct,
  props: Record<string, unknown>,
  fix = "Write it out; each value in it may be a token.",
): void {
  for (const [prop, value] of Object.entries(props)) {
    if (Token.isUnresolved(value)) fail(scope, `${prop} is a token as a whole. ${fix}`);
  }
}

/** Checks a value of an enum, which JavaScript callers can misspell. */
export function checkMember<T extends string>(
  scope: IConstruct,
  prop: string,
  value: T,
  members: Record<string, T>,
): T {
  const known = Object.values(members);
  if (!known.includes(value)) fail(scope, `${prop} "${value}" is unknown. Use one of ${known.join(", ")}.`);
  return value;
}

/** Checks that a number, unless it is absent or a token, is whole and in range. */
export function checkInteger(
  scope: IConstruct,
  prop: string,
  value: number | undefined,
  min: number,
  max = Infinity,
): void {
  if (value === undefined || Token.isUnresolved(value)) return;
  if (Number.isInteger(value) && value >= min && value <= max) return;
  const range = max === Infinity ? `of ${min} or more` : `from ${min} to ${max}`;
  fail(scope, `${prop} ${value} is out of range. Use a whole number ${range}.`);
}

/** Stops the plan, or the apply if it is only known then, before `guarded` changes. The message may hold tokens. */
export function precondition(scope: IConstruct, guarded: TerraformResource, condition: string, message: string): void {
  const added = { condition, errorMessage: verbatim(`${scope.node.path}: ${message}`) };
  guarded.lifecycle = { ...guarded.lifecycle, precondition: [...(guarded.lifecycle?.precondition ?? []), added] };
}
