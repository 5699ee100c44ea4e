import { Token } from "cdktf";
import { LIMITS } from "../limits";
import { HelmfileProblem, Location } from "../problem";
import { YamlNode, YamlScalar } from "../yaml/node";

/** What a template can read. */
export interface TemplateScope {
  /** The value of a field such as `.Values.a.b`, or undefined when there is no such field. */
  field(path: readonly string[], at: Location): YamlNode | undefined;
  variable(name: string, at: Location): string | undefined;
}

const WORD = /"(?:[^"\\]|\\.)*"|`[^`]*`|[()|]|[^\s()|]+/g;

/**
 * Evaluates the inside of one `{{ }}`.
 *
 * `protect` is given every token that the action reads, and returns what stands for it in the result.
 */
export function evaluateAction(
  action: string,
  at: Location,
  scope: TemplateScope,
  protect: (token: string) => string,
): string {
  const words: string[] = action.match(WORD) ?? [];
  let position = 0;
  const protectToken = (value: YamlScalar): YamlScalar =>
    typeof value !== "number" && Token.isUnresolved(value) ? protect(Token.asString(value)) : value;

  function pipeline(depth: number): YamlScalar {
    if (depth > LIMITS.nesting) throw unsupportedTemplate(action, at);
    let result = command([], depth);
    while (words[position] === "|") {
      position++;
      result = command([result], depth);
    }
    return result;
  }

  function command(piped: YamlScalar[], depth: number): YamlScalar {
    const isCall = /^(?!true$|false$)[A-Za-z]/.test(words[position] ?? "");
    const name = isCall ? words[position++] : undefined;
    if (name !== undefined && !["env", "requiredEnv", "default", "quote"].includes(name)) {
      throw unsupportedTemplate(action, at);
    }
    const operands: YamlScalar[] = [];
    while (position < words.length && !"|)".includes(words[position])) operands.push(operand(depth));
    return call(name, [...operands, ...piped]);
  }

  function call(name: string | undefined, operands: YamlScalar[]): YamlScalar {
    if (operands.length !== (name === "default" ? 2 : 1)) throw unsupportedTemplate(action, at);
    const [first, second] = operands;
    if (name === undefined) return first;
    if (name === "default") return second || first;
    if (name === "quote") return first === null ? "" : JSON.stringify(String(first));

    const value = scope.variable(String(first), at) ?? "";
    if (name === "requiredEnv" && value === "") {
      throw new HelmfileProblem(at, `the variable ${first} is not set. Export it, or pass it in the "env" prop.`);
    }
    return protectToken(value);
  }

  function operand(depth: number): YamlScalar {
    const word = words[position++];
    if (word === "(") {
      const result = pipeline(depth + 1);
      if (words[position++] !== ")") throw unsupportedTemplate(action, at);
      return result;
    }
    if (/^`[^`]*`$/.test(word)) return word.slice(1, -1);
    if (/^\$?(\.\w+)+$/.test(word)) return field(word);
    try {
      // Go writes strings, numbers and booleans as JSON does, but for rare escapes.
      const literal: unknown = JSON.parse(word);
      if (typeof literal !== "object") return literal as YamlScalar;
    } catch {
      // Reported below.
    }
    throw unsupportedTemplate(action, at);
  }

  function field(word: string): YamlScalar {
    const node = scope.field(word.split(".").slice(1), at);
    if (!node || node.isMap || node.isList) throw unsupportedTemplate(action, at);
    return protectToken(node.plain() as YamlScalar);
  }

  const result = pipeline(0);
  if (position < words.length) throw unsupportedTemplate(action, at);
  if (result === null) throw new HelmfileProblem(at, `{{ ${action} }} is null. Give it a value, or a "default".`);
  return String(result);
}

export function unsupportedTemplate(action: string, at: Location): HelmfileProblem {
  return new HelmfileProblem(
    at,
    `the template {{ ${action.slice(0, 120)} }} is not supported. Only env, requiredEnv, default, quote and single values ` +
      'of .Values, .Environment and .Release are. Write the result out, or compute it in code and pass it in "releaseValues".',
  );
}
