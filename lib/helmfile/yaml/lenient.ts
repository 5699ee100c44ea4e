import { CST, Lexer } from "yaml";
import { LIMITS } from "../limits";

const OPENS = /^["'[{]/;

const LONE_DASH = /[[,:\s]-[,\]}]/;

/**
 * Rewrites brackets and quotes that Go's reader takes and YAML forbids. It changes no value and no line number.
 *
 * Their further lines are indented deeper than their key, and the dash in `[-f, -]` is quoted.
 */
export function asStrictYaml(text: string): string {
  let done = "";
  let rest = text;
  for (let span = nextSpan(rest); span; span = nextSpan(rest)) {
    const [start, end] = span;
    const column = start - rest.lastIndexOf("\n", start);
    const padding = " ".repeat(Math.min(column, 2 * LIMITS.nesting));
    done += rest.slice(0, start) + quoteDashes(rest.slice(start, end)).replaceAll("\n", `\n${padding}`);
    rest = rest.slice(end);
  }
  return done + rest;
}

function quoteDashes(span: string): string {
  return Array.from(lexemes(span), ({ lexeme, start }) =>
    lexeme === "-" && ",]}".includes(span[start + 1]) ? '"-"' : lexeme,
  ).join("");
}

function nextSpan(text: string): [start: number, end: number] | undefined {
  let checkedUpTo = 0;
  for (const { lexeme, start, isText } of lexemes(text)) {
    if (isText || start < checkedUpTo || !OPENS.test(lexeme)) continue;
    const length = lengthAlone(text.slice(start));
    if (length === undefined) return undefined;
    checkedUpTo = start + length;
    const span = text.slice(start, checkedUpTo);
    if (span.includes("\n") || LONE_DASH.test(span)) return [start, checkedUpTo];
  }
  return undefined;
}

/** The length of the brackets or quotes that `text` starts with. With no key above them, any indentation will do. */
function lengthAlone(text: string): number | undefined {
  let depth = 0;
  for (const { lexeme, start, isText } of lexemes(text)) {
    if (!isText && (lexeme === "[" || lexeme === "{")) depth++;
    if (!isText && (lexeme === "]" || lexeme === "}")) depth--;
    if (depth === 0) return start + lexeme.length;
  }
  return undefined;
}

/** `isText` marks a plain scalar, and the body of a `|` or `>` text. */
export function* lexemes(text: string): Generator<{ lexeme: string; start: number; isText: boolean }> {
  let start = 0;
  let isText = false;
  for (const lexeme of new Lexer().lex(text)) {
    const isMark: boolean = !isText && [CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(lexeme);
    if (!isMark) yield { lexeme, start, isText };
    start += isMark ? 0 : lexeme.length;
    isText = isMark && lexeme === CST.SCALAR;
  }
}
