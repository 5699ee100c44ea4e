import { joinBytes, reserveBytes, spend } from "./budget";
import { toBuffer, toBytes, toText } from "./bytes";
import { ArgumentError } from "./error";
import { quoteBytes } from "./literals";
import { printFloat, printScalar, printValue, printWith, Scalar } from "./print";
import { escapeTokens, isToken, isTypedToken, requireKnown } from "./tokens";
import { integerOf, typeOf, Value } from "./value";

interface Directive {
  readonly verb: string;
  readonly flags: string;
  readonly width?: number;
  readonly precision?: number;
}

const DIRECTIVE = /%([-+# 0]*)(\*|\d+)?(?:\.(\*|\d*))?(?:\[(\d+)\])?([\xC2-\xF4][\x80-\xBF]+|[^]?)/g;
const BASES: Readonly<Record<string, [radix: number, prefix: string]>> = {
  v: [10, ""],
  d: [10, ""],
  b: [2, "0b"],
  o: [8, "0"],
  x: [16, "0x"],
  X: [16, "0x"],
};
const MAX_PRECISION = 1000;

/** Go's `fmt.Sprintf`. As there, a directive that does not fit its operand prints a note such as `%!d(string=a)`. */
export function printf(format: string, values: readonly Value[]): string {
  let next = 0;
  let isReordered = false;
  const numberIn = (text: string | undefined): number | undefined => {
    const number = text === "*" ? integerOf(values[next++] ?? null) : text;
    if (text === "*" && number === undefined) throw new ArgumentError('takes an integer for each "*".');
    return number === undefined ? undefined : Number(number);
  };

  const text = format.replace(DIRECTIVE, (whole, flags: string, widthText, precisionText, index, verb: string) => {
    const width = numberIn(widthText);
    const precision = numberIn(precisionText);
    spend(4);
    reserveBytes(Math.abs(width ?? 0));
    if (verb === "%" || verb === "") return verb || "%!(NOVERB)";
    const isOutOfRange = precision !== undefined && (precision < 0 || precision > MAX_PRECISION);
    if ("[*pwO".includes(verb) || (flags.includes("#") && !"boxX".includes(verb)) || isOutOfRange) {
      throw new ArgumentError(`does not support ${toText(whole)}. Use another directive.`);
    }
    if (index !== undefined) {
      isReordered = true;
      if (!(index - 1 in values)) return `%!${verb}(BADINDEX)`;
      next = index - 1;
    }
    if (next >= values.length) return `%!${verb}(MISSING)`;
    const leftAligned = width !== undefined && width < 0 ? "-" : "";
    const printed = formatValue(values[next++], {
      verb,
      flags: (verb === "v" ? flags.replaceAll("+", "") : flags) + leftAligned,
      width: width && Math.abs(width),
      precision,
    });
    reserveBytes(printed.length);
    return printed;
  });

  const extra = isReordered ? [] : values.slice(next);
  return extra.length === 0 ? text : `${text}%!(EXTRA ${joinBytes(extra.map(describe), ", ")})`;
}

function describe(value: Value): string {
  return value === null ? "<nil>" : `${typeOf(value)}=${printValue(value)}`;
}

export function quote(bytes: string): string {
  spend(bytes.length / 4);
  return quoteBytes(escapeTokens(bytes));
}

function formatValue(value: Value, directive: Directive): string {
  const { verb } = directive;
  if (verb === "T") {
    requireKnown(value);
    return formatString(typeOf(value), { ...directive, verb: "s" })!;
  }
  if (value === null) return verb === "v" ? pad("<nil>", directive) : `%!${verb}(<nil>)`;
  return printWith(value, (scalar) => {
    if (scalar === null) return "<nil>";
    reserveBytes(directive.width ?? 0);
    return (
      formatScalar(scalar, directive) ??
      `%!${verb}(${typeOf(scalar)}=${formatScalar(scalar, { ...directive, verb: "v" })})`
    );
  });
}

/** Undefined when the verb does not fit the value. */
function formatScalar(value: Scalar, directive: Directive): string | undefined {
  const integer = integerOf(value);
  if (integer !== undefined) return formatInteger(integer, directive);
  if (typeof value === "number") return formatFloat(value, directive);
  if (typeof value === "string") return isToken(value) ? formatToken(value, directive) : formatString(value, directive);
  return "vt".includes(directive.verb) ? pad(printScalar(value), directive) : undefined;
}

function formatToken(token: string, { verb, flags, width, precision }: Directive): string {
  const verbs = isTypedToken(token) ? "vsqdt" : "vsq";
  if (!verbs.includes(verb) || flags !== "" || (width ?? precision) !== undefined) requireKnown(token);
  return verb === "q" ? quote(token) : token;
}

function formatString(whole: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  spend(whole.length / 4);
  if (verb === "x" || verb === "X") {
    const prefix = flags.includes("#") && whole ? "0x" : "";
    const digits = toBuffer(whole.slice(0, precision)).toString("hex");
    const hex = prefix + (flags.includes(" ") ? digits.replace(/..(?!$)/g, `$& ${prefix}`) : digits);
    return pad(verb === "X" ? hex.toUpperCase() : hex, directive);
  }
  const bytes = precision === undefined ? whole : toBytes([...toText(whole)].slice(0, precision).join(""));
  if (verb === "q") return pad(quoteBytes(bytes, flags.includes("+")), directive);
  return "vs".includes(verb) ? pad(bytes, directive) : undefined;
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if ("cqU".includes(verb)) {
    const letter = toBytes(value >= 0 && value <= 0x10ffff ? String.fromCodePoint(Number(value)) : "\uFFFD");
    const code = `U+${BigInt.asUintN(64, value).toString(16).toUpperCase().padStart(4, "0")}`;
    const quoted = letter === '"' ? letter : quoteBytes(letter).slice(1, -1).replace("'", "\\'");
    return pad(verb === "c" ? letter : verb === "U" ? code : `'${quoted}'`, directive);
  }
  if (!Object.hasOwn(BASES, verb)) return undefined;

  const [radix, prefix] = BASES[verb];
  const sign = signOf(value < 0, directive);
  const zeroPadded = /0/.test(flags) && !/-/.test(flags) ? (directive.width ?? 0) - sign.length : 0;
  const digits = (value < 0 ? -value : value).toString(radix).padStart(precision ?? zeroPadded, "0");
  const hasPrefix = flags.includes("#") && !(radix === 8 && digits.startsWith("0"));
  const text = precision === 0 && value === 0n ? "" : sign + (hasPrefix ? prefix : "") + digits;
  return pad(verb === "X" ? text.toUpperCase() : text, { ...directive, flags: flags.replaceAll("0", "") });
}

function formatFloat(value: number, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if ("bxX".includes(verb) || flags.includes("#"))
    throw new ArgumentError(`does not support %${verb} for a float64. Convert it with "int".`);
  if (!"veEfFgG".includes(verb)) return undefined;
  const style = verb === "v" ? "g" : (verb.toLowerCase() as "e" | "f" | "g");
  const text = printFloat(value, style, precision ?? (style === "g" ? undefined : 6));
  if (!Number.isFinite(value)) return pad(text, { ...directive, flags: flags.replaceAll("0", "") });

  const sign = signOf(text.startsWith("-"), directive);
  const digits = text.replace(/^-/, "").replace("e", /[EG]/.test(verb) ? "E" : "e");
  return /0/.test(flags)
    ? sign + pad(digits, { ...directive, width: width - sign.length })
    : pad(sign + digits, directive);
}

function signOf(isNegative: boolean, { flags }: Directive): string {
  if (isNegative) return "-";
  return flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

/** A width counts letters, not bytes. */
function pad(bytes: string, { flags, width = 0 }: Directive): string {
  const missing = width > 0 ? Math.max(0, width - [...toText(bytes)].length) : 0;
  if (flags.includes("-")) return bytes + " ".repeat(missing);
  return (flags.includes("0") ? "0" : " ").repeat(missing) + bytes;
}
