import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { fail, InputError, withConstructPath } from "./errors";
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

/** Parses a prop that holds a JSON object. The result is absent if a token keeps synth from doing that. */
export function readJsonProp(scope: IConstruct, prop: string, text: string): Record<string, unknown> | undefined {
  if (typeof text !== "string") fail(scope, `${prop} is not a string. Pass the JSON as text.`);
  try {
    // `trim` also drops the byte order mark of a file that was read as UTF-8.
    return Object(JSON.parse(text.trim()));
  } catch (error) {
    if (Token.isUnresolved(text)) return undefined;
    return fail(
      scope,
      `${prop} is not JSON (${(error as Error).message}). Pass the contents of a UTF-8 file with no comments.`,
    );
  }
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
