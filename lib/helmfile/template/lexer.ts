import { Place, TemplateError } from "./error";

export interface Word {
  readonly text: string;
  /** Whether white space comes before it: `.a .b` is two operands, and `.a.b` is one. */
  readonly spaced: boolean;
}

/** A part of a template's source. */
export interface Span {
  readonly at: Place;
  readonly source: string;
  readonly start: number;
  readonly end: number;
}

export interface Text {
  readonly kind: "text";
  readonly at: Place;
  readonly text: string;
}

/** One `{{ }}`. */
export interface Action extends Span {
  readonly kind: "action";
  readonly words: readonly Word[];
}

const SPACE = " \t\r\n";
const WORD = new RegExp(
  String.raw`([ \t\r\n]*)(` +
    [
      String.raw`(?<=[ \t\r\n])-\}\}|\}\}|:=`,
      String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\x60[^\x60]*\x60|'(?:[^'\\\n]|\\[^\n][\da-fA-F]{0,8})'`,
      String.raw`[-+]?\.?\d(?:[eEpP][-+]|[\w.])*`,
      String.raw`[$.]?[\p{L}\p{Nd}_]+`,
      "[^]",
    ].join("|") +
    ")",
  "uy",
);
const COMMENT = /[ \t\r\n]*\/\*[^]*?\*\/[ \t\r\n]*(-?\}\})?/y;

/**
 * Splits a template into text and actions. It drops comments, and the white space that `{{-` and `-}}` trim.
 *
 * @param placeOf where a line of `source` is, counted from 0
 */
export function* lex(source: string, placeOf: (line: number) => Place): Generator<Text | Action> {
  let line = 0;
  let nextBreak = source.indexOf("\n");
  const placeAt = (offset: number): Place => {
    for (; nextBreak >= 0 && nextBreak < offset; line++) nextBreak = source.indexOf("\n", nextBreak + 1);
    return placeOf(line);
  };

  for (let position = 0; position < source.length;) {
    const start = source.indexOf("{{", position);
    const trims = start >= 0 && trimsBefore(source, start);
    const textEnd = start < 0 ? source.length : trims ? Math.max(position, skipSpace(source, start, -1)) : start;
    if (textEnd > position) yield { kind: "text", at: placeAt(position), text: source.slice(position, textEnd) };
    if (start < 0) return;

    const at = placeAt(start);
    const { words, end } = readAction(source, start + (trims ? 3 : 2), at);
    if (words) yield { kind: "action", at, source, start, end, words };
    position = trimsAfter(source, end) ? skipSpace(source, end, 1) : end;
  }
}

/** The white space that the trim marks of a span took away. */
export function trimmedAround({ source, start, end }: Span): [before: string, after: string] {
  return [
    trimsBefore(source, start) ? source.slice(skipSpace(source, start, -1), start) : "",
    trimsAfter(source, end) ? source.slice(end, skipSpace(source, end, 1)) : "",
  ];
}

function trimsBefore(source: string, start: number): boolean {
  return source[start + 2] === "-" && SPACE.includes(source[start + 3]);
}

function trimsAfter(source: string, end: number): boolean {
  return source[end - 3] === "-" && SPACE.includes(source[end - 4]);
}

function skipSpace(source: string, from: number, direction: 1 | -1): number {
  let offset = from;
  while (SPACE.includes(source[direction === 1 ? offset : offset - 1])) offset += direction;
  return offset;
}

/** A comment has no words. */
function readAction(source: string, from: number, at: Place): { words?: Word[]; end: number } {
  const unclosed = (what: string): TemplateError =>
    new TemplateError(`this template has no closing ${what}. Add it.`, at);
  if (source.startsWith("/*", skipSpace(source, from, 1))) {
    COMMENT.lastIndex = from;
    if (!COMMENT.exec(source)?.[1]) throw unclosed('"*/}}"');
    return { end: COMMENT.lastIndex };
  }

  const words: Word[] = [];
  WORD.lastIndex = from;
  for (let match = WORD.exec(source); match; match = WORD.exec(source)) {
    const [, space, text] = match;
    if (text.endsWith("}}")) return { words, end: WORD.lastIndex };
    if (text === '"' || text === "`") throw unclosed(`quotation mark (${text})`);
    words.push({ text, spaced: space !== "" });
  }
  throw unclosed('"}}"');
}
