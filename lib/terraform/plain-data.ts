import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { InputError, withConstructPath } from "./errors";
import { isPlainMap } from "./escaping";

const ADVICE: Record<string, string> = {
  Map: "Use Object.fromEntries(map).",
  Set: "Use [...set].",
  Uint8Array: 'Use buffer.toString("base64"), or another encoding.',
  URL: "Use url.href.",
  Promise: "Await it.",
};

/**
 * A deep copy of users' data. It refuses what JSON would turn into `{}` or null. Tokens pass as they are.
 *
 * @param path how an error names the value
 */
export function copyData<T>(path: string, value: T, parents: Set<unknown> = new Set()): T {
  if (typeof value === "string" || typeof value === "boolean" || value === null || value === undefined) return value;
  if (Number.isFinite(value) || Token.isUnresolved(value)) return value;
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString() as T;
  if (!Array.isArray(value) && !isPlainMap(value)) throw new InputError(`${path} ${problemOf(value)}`);
  if (parents.has(value)) throw new InputError(`${path} contains itself, which JSON cannot express. Remove the cycle.`);

  parents.add(value);
  const copy = Array.isArray(value)
    ? value.map((item, index) => copyData(`${path}[${index}]`, item, parents))
    : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyData(`${path}.${key}`, item, parents)]));
  parents.delete(value);
  return copy as T;
}

/** Like `copyData`, for a construct's prop. */
export function checkData<T>(scope: IConstruct, prop: string, value: T): T {
  return withConstructPath(scope, () => copyData(prop, value));
}

/** Whether there is a token anywhere in some data. */
export function holdsToken(value: unknown): boolean {
  if (Token.isUnresolved(value)) return true;
  return typeof value === "object" && Object.entries(value ?? {}).some((entry) => entry.some(holdsToken));
}

function problemOf(value: unknown): string {
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  const found =
    typeof value === "number" || value instanceof Date
      ? String(value)
      : `a ${Buffer.isBuffer(value) ? "Buffer" : type}`;
  return `is ${found}, which JSON cannot express. ${ADVICE[type] ?? "Use a string, a finite number, a boolean, a list or a plain object."}`;
}
