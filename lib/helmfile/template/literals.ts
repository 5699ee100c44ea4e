import { toBytes, toText } from "./bytes";
import { Value } from "./value";

// How Go spells numbers and strings.

const DIGITS = String.raw`\d+(?:_\d+)*`;
const INTEGER = /^([-+]?)(0[xX](?:_?[\da-fA-F])+|0[bB](?:_?[01])+|0[oO]?(?:_?[0-7])+|0|[1-9](?:_?\d)*)$/;
const FLOAT = new RegExp(String.raw`^[-+]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:[eE][-+]?${DIGITS})?$`);
const ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
  '"': '"',
};
const ESCAPED = new Map(Object.entries(ESCAPES).map(([letter, sign]) => [sign, `\\${letter}`]));

/** An integer of 64 bits in any base. A leading zero means octal. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = (text.length < 200 && INTEGER.exec(text)) || [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replaceAll("_", "").replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

export function parseFloat64(text: string): number | undefined {
  const value = FLOAT.test(text) ? Number(text.replaceAll("_", "")) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** The value of a word in an action, or undefined if it is no constant. */
export function parseLiteral(word: string): Value | undefined {
  if (word === "nil") return null;
  if (word === "true" || word === "false") return word === "true";
  if (word[0] === "`") return toBytes(word.slice(1, -1).replaceAll("\r", ""));
  if (word[0] === '"') return unescape(word.slice(1, -1));
  if (word[0] === "'" && word.length > 2) {
    const letter = word === String.raw`'\''` ? "'" : unescape(word.slice(1, -1));
    return letter && BigInt((letter.length === 1 ? letter : toText(letter)).codePointAt(0)!);
  }
  return parseInteger(word) ?? (/[.eE]/.test(word) ? parseFloat64(word) : undefined);
}

function unescape(text: string): string | undefined {
  let isValid = true;
  const bytes = toBytes(text).replace(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[^])/g,
    (_, code) => {
      if (code.length === 1) {
        isValid &&= code in ESCAPES;
        return ESCAPES[code];
      }
      const number = /^\d/.test(code) ? parseInt(code, 8) : parseInt(code.slice(1), 16);
      isValid &&= number <= 0x10ffff;
      return /^u/i.test(code) && isValid ? toBytes(String.fromCodePoint(number)) : String.fromCharCode(number);
    },
  );
  return isValid ? bytes : undefined;
}

const NOT_PLAIN_ASCII = /[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3}|[^ -~]|["\\]/g;

/** A string in double quotes, as `%q` writes it. */
export function quoteBytes(bytes: string, asciiOnly = false): string {
  const hex = (number: number, width: number): string => number.toString(16).padStart(width, "0");
  const escaped = bytes.replace(NOT_PLAIN_ASCII, (sign) => {
    const letter = sign.length > 1 ? toText(sign) : "";
    if (toBytes(letter) !== sign) {
      return ESCAPED.get(sign) ?? sign.replace(/[^]/g, (byte) => `\\x${hex(byte.charCodeAt(0), 2)}`);
    }
    if (!asciiOnly && /[\p{L}\p{M}\p{N}\p{P}\p{S}]/u.test(letter)) return sign;
    const code = letter.codePointAt(0)!;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return `"${escaped}"`;
}
