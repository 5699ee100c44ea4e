import { Token } from "cdktf";

/** How CDKTF marks a token inside a string. */
const TOKEN = /(\$\{TfToken\[[\w:.-]+\]\})/;

/** Splits a string into literal text at the even positions and tokens at the odd ones. */
export function splitAtTokens(value: string): string[] {
  return value.split(TOKEN);
}

/** Whether a value is a map written out in code, as opposed to a list, a scalar, a token or a built-in such as `Map`. */
export function isPlainMap(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]" && !Token.isUnresolved(value);
}

/**
 * Makes users' data safe as a resource's attribute: tokens still resolve, and all else stays text,
 * in keys and values at any depth. Apply it once, where the data meets a resource.
 */
export function escapeTemplates<T>(value: T): T {
  if (typeof value === "string") return escapeString(value) as T;
  if (Array.isArray(value)) return value.map(escapeTemplates) as T;
  if (value instanceof Date) return value.toISOString() as T;
  if (!isPlainMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [escapeString(key), escapeTemplates(item)]),
  ) as T;
}

// Terraform's own escape, `$${`, cannot express a `$` before a token, and makes CDKTF drop the braces
// of later tokens. So the signs that could open a template become an interpolated string instead.
function escapeString(value: string): string {
  const parts = splitAtTokens(value);
  return parts
    .map((part, index) => {
      if (index % 2 === 1) return part;
      const beforeToken = index < parts.length - 1;
      return part.replace(/[$%]+/g, (signs: string, offset: number) => {
        const next = part[offset + signs.length];
        return next === "{" || (next === undefined && beforeToken) ? `\${"${signs}"}` : signs;
      });
    })
    .join("");
}
