import { isUtf8 } from "node:buffer";
import { FALSE_WORDS, TRUE_WORDS } from "../../kubernetes/go-yaml";
import { joinBytes, nested, spend } from "../template/budget";
import { toBuffer, toBytes, toText } from "../template/bytes";
import { ArgumentError } from "../template/error";
import { printScalar } from "../template/print";
import { escapeTokens, isToken, jsonToken } from "../template/tokens";
import { Dict, Struct, Value } from "../template/value";
import { goNumber, TIMESTAMP } from "../yaml/scalars";

// Templates indent this text, embed it and hash it. So it is Go's to the byte, which no JavaScript library writes.

export function toYaml(value: Value): string {
  const text = write(value, 0);
  return text.endsWith("\n") ? text : `${text}\n`;
}

/** The first line has no indentation, and the last no line break, unless it ends a `|` text. */
function write(value: Value, indentation: number): string {
  spend(2);
  const lines = (items: () => string[], empty: string): string => {
    const written = nested(items).map((item, index, all) => (index < all.length - 1 ? item.replace(/\n$/, "") : item));
    return joinBytes(written, `\n${" ".repeat(indentation)}`) || empty;
  };
  const inner = (item: Value): string => write(item, indentation + 2);

  if (Array.isArray(value)) return lines(() => value.map((item) => `- ${inner(item)}`), "[]");
  if (value instanceof Struct && value.encoded !== undefined) return value.encoded;
  if (value instanceof Dict || value instanceof Struct) {
    const entry = ([key, item]: [string, Value]): string => {
      const text = inner(item);
      if (key.length > 128 || key.includes("\n"))
        return `? ${inner(key).replace(/\n$/, "")}\n${" ".repeat(indentation)}: ${text}`;
      const isBlock =
        !["[]", "{}"].includes(text) &&
        (Array.isArray(item) || item instanceof Dict || (item instanceof Struct && !item.encoded));
      return `${inner(key)}:${isBlock ? `\n${" ".repeat(indentation + 2)}` : " "}${text}`;
    };
    return lines(() => entriesOf(value).map(entry), "{}");
  }
  if (typeof value === "string") return writeString(value, Math.max(indentation, 2));
  return value === null
    ? "null"
    : printScalar(value).replace(/^\+?(-?)(Inf|NaN)$/, (_, sign, word) => `${sign}.${word.toLowerCase()}`);
}

function entriesOf(value: Dict | Struct): [string, Value][] {
  if (value instanceof Struct) return value.entries().map(([name, item]) => [name.toLowerCase(), item]);
  return value.entries().sort(([left], [right]) => compareKeys(left, right));
}

const LETTER = /[A-Za-z\x80-\xFF]/;

/** Numbers in keys sort by value, and signs come before letters. */
function compareKeys(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index++;
  spend(2 + index / 16);
  const [first, second] = [left[index], right[index]];
  if (first === undefined || second === undefined) return left.length - right.length;

  const byCode = first < second ? -1 : 1;
  const sharedDigits = /\d*$/.exec(left.slice(Math.max(0, index - 20), index))![0];
  if (LETTER.test(first) && LETTER.test(second)) return byCode;
  if (LETTER.test(first) || LETTER.test(second)) return LETTER.test(first) === (sharedDigits !== "") ? -1 : 1;
  const [leftDigits, rightDigits] = [left, right].map((key) => /^\d*/.exec(key.slice(index))![0]);
  const [leftNumber, rightNumber] = [leftDigits, rightDigits].map((digits) => Number(`0${sharedDigits}${digits}`));
  return leftNumber - rightNumber || leftDigits.length - rightDigits.length || byCode;
}

const UNPRINTABLE = /[^\t\n -~\u00A0-\u2027\u202A-\uD7FF\uE000-\uFEFE\uFF00-\uFFFD]/u;
const NEEDS_ESCAPE = new RegExp(String.raw`["\\\t\n]|${UNPRINTABLE.source}`, "gu");
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?:](?: |$)|---|\.\.\.)|:(?: |$)| #| $/;
const OTHER_TYPE =
  /^(?:|~|null|Null|NULL|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?)$/;
const ESCAPES = new Map(
  Object.entries({
    0: "\0",
    a: "\x07",
    b: "\b",
    t: "\t",
    n: "\n",
    v: "\v",
    f: "\f",
    r: "\r",
    e: "\x1B",
    '"': '"',
    "\\": "\\",
    N: "\u0085",
    L: "\u2028",
    P: "\u2029",
  }).map(([letter, sign]) => [sign, letter]),
);

function writeString(bytes: string, indentation: number): string {
  spend(4 + bytes.length / 4);
  if (!isUtf8(toBuffer(bytes))) throw new ArgumentError('got bytes that are not text. Encode them with "b64enc".');
  if (isToken(bytes)) return jsonToken(bytes) ?? toBytes(doubleQuoted(toText(escapeTokens(bytes))));

  const text = toText(bytes);
  const isMultiline = text.includes("\n");
  const readsOtherwise =
    goNumber(text) !== undefined ||
    [OTHER_TYPE, TRUE_WORDS, FALSE_WORDS, TIMESTAMP].some((pattern) => pattern.test(text));
  if (UNPRINTABLE.test(text) || (isMultiline ? / (?:\n|$)/.test(text) : readsOtherwise || text.includes("\t"))) {
    return toBytes(doubleQuoted(text));
  }
  if (!isMultiline) return NOT_PLAIN.test(text) ? `'${bytes.replaceAll("'", "''")}'` : bytes;

  const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
  const lines = bytes.split("\n");
  spend((lines.length * (16 + indentation)) / 16);
  const body = joinBytes(
    lines.map((line) => line && " ".repeat(indentation) + line),
    "\n",
  );
  return `|${/^[ \n]/.test(text) ? "2" : ""}${chomping}\n${body}`;
}

function doubleQuoted(text: string): string {
  const escaped = text.replace(NEEDS_ESCAPE, (sign) => {
    const code = sign.codePointAt(0)!;
    const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
    return `\\${ESCAPES.get(sign) ?? letter + code.toString(16).toUpperCase().padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}
