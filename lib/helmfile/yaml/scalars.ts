import { GO_INTEGER, goInteger } from "../../kubernetes/go-yaml";

const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

/** What Go's YAML reader takes for a point in time when it has no quotes. */
export const TIMESTAMP =
  /^\d{4}-(?:0?[1-9]|1[0-2])-(?:0?[1-9]|[12]\d|3[01])(?:[Tt]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:\.\d+)?)?$/;

/** The finite number that Go's YAML reader takes a plain scalar for. A commit such as 12e4567 is too large, so it is text. */
export function goNumber(text: string): number | undefined {
  if (!/^[-+.\d]/.test(text)) return undefined;
  const digits = text.replaceAll("_", "");
  const number = GO_INTEGER.test(text) ? goInteger(text) : FLOAT.test(digits) ? Number(digits) : NaN;
  return Math.abs(number) < (FLOAT.test(digits) ? Infinity : 2 ** 64) ? number : undefined;
}
