import Big from "big.js";
import { joinBytes, nested, spend } from "./budget";
import { Dict, Int64, Struct, Value } from "./value";

export type Scalar = Exclude<Value, Value[] | Dict | Struct>;

/** A value as `%v` prints it. */
export function printValue(value: Value): string {
  return printWith(value, printScalar);
}

export function printScalar(value: Scalar): string {
  if (value === null) return "<nil>";
  if (typeof value === "number") return printFloat(value, "g");
  return String(value instanceof Int64 ? value.value : value);
}

/** Lays out lists, maps and structs as Go does, and leaves the rest to `print`. */
export function printWith(value: Value, print: (scalar: Scalar) => string): string {
  spend(1);
  const inner = (item: Value): string => printWith(item, print);
  const around = (open: string, items: () => string[], close: string): string =>
    open + joinBytes(nested(items), " ") + close;

  if (Array.isArray(value)) return around("[", () => value.map(inner), "]");
  if (value instanceof Dict) {
    return around("map[", () => value.entries().map(([key, item]) => `${inner(key)}:${inner(item)}`), "]");
  }
  if (!(value instanceof Struct)) return print(value);
  return value.text === undefined
    ? around("{", () => value.entries().map(([, item]) => inner(item)), "}")
    : print(value.text);
}

/** `print`, which puts a space between two operands when neither is a string. */
export function printAll(values: readonly Value[]): string {
  const isSpaced = (index: number): boolean =>
    index > 0 && typeof values[index] !== "string" && typeof values[index - 1] !== "string";
  return joinBytes(values.map((value, index) => (isSpaced(index) ? " " : "") + printValue(value)));
}

/** Without a precision, it has the fewest digits that still name this number. */
export function printFloat(value: number, verb: "e" | "f" | "g", precision?: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  spend(precision === undefined ? 4 : 40);
  // Go rounds the exact binary value, with ties to even. JavaScript rounds ties up.
  const number = new Big(Math.abs(value).toExponential(precision === undefined ? undefined : 100));
  const withExponent = (text: string): string =>
    sign + text.replace(/e([-+])(\d)$/, (_, direction, digit) => `e${direction}0${digit}`);

  if (verb === "f") return sign + number.toFixed(precision, Big.roundHalfEven);
  if (verb === "e") return withExponent(number.toExponential(precision, Big.roundHalfEven));
  const digits = precision === undefined ? undefined : Math.max(precision, 1);
  const rounded = digits ? number.prec(digits, Big.roundHalfEven) : number;
  return rounded.e < -4 || rounded.e >= (digits ?? 6)
    ? withExponent(rounded.toExponential())
    : sign + rounded.toFixed();
}
