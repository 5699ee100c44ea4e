import { IConstruct } from "constructs";
import { distance } from "fastest-levenshtein";
import { fail, warn } from "./errors";
import { isPlainMap } from "./escaping";

// TypeScript reports an unknown key only in an object that is written in place, not in one that a variable holds.

/** Keys that restrict what is granted or deleted, each with the names that other tools use for it. */
export type Limits = Record<string, string[]>;

/**
 * Refuses an unknown key that stands for a missing limit, and warns of any other unknown key.
 *
 * @param prop how a message names the object
 */
export function checkKeys(scope: IConstruct, prop: string, given: unknown, known: string[], limits: Limits = {}): void {
  if (!isPlainMap(given)) return;
  for (const key of Object.keys(given).filter((name) => !known.includes(name) && given[name] !== undefined)) {
    refuseLostLimit(scope, `${prop}.`, given, key, limits);
    const similar = known.find((name) => isNearMiss(key, name));
    const advice = similar
      ? `Use ${similar}.`
      : known.length > 10
        ? "Check its spelling."
        : `The keys are ${known.join(", ")}.`;
    warn(scope, `${prop}.${key} is unknown, and has no effect. ${advice}`);
  }
}

/**
 * Like `checkKeys` without the warning, for a construct's props. Props are often spread from a shared object, so extra
 * keys are normal.
 */
export function checkLimitProps(scope: IConstruct, props: object, limits: Limits, prefix = ""): void {
  for (const key of Object.keys(props).filter((name) => !(name in limits))) {
    refuseLostLimit(scope, prefix, props as Record<string, unknown>, key, limits);
  }
}

function refuseLostLimit(
  scope: IConstruct,
  prefix: string,
  given: Record<string, unknown>,
  key: string,
  limits: Limits,
): void {
  const meant = Object.entries(limits)
    .filter(([ours, theirs]) => given[ours] === undefined && [ours, ...theirs].some((name) => isNearMiss(key, name)))
    .map(([ours]) => ours);
  if (meant.length === 0 || limitsNothing(given[key])) return;
  fail(
    scope,
    `${prefix}${key} is unknown, and ignoring it would grant or delete more than you wrote. Use ${meant.join(" or ")}.`,
  );
}

/** As in `tagStatus: "any"`, `effect: "Allow"` and `accessScope: { type: "cluster" }`, which the default matches. */
function limitsNothing(value: unknown): boolean {
  return !value || /^(any|allow|cluster|\*)$/i.test(String(isPlainMap(value) ? value.type : value));
}

function isNearMiss(key: string, name: string): boolean {
  const [given, ours] = [key, name].map((text) => text.toLowerCase().replace(/[_-]/g, ""));
  return distance(given, ours) <= (ours.length < 5 ? 1 : 2) && given[0] === ours[0];
}
