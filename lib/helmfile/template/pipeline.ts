import { nested } from "./budget";
import { toBytes, toText } from "./bytes";
import { TemplateError } from "./error";
import { Action } from "./lexer";
import { parseLiteral } from "./literals";
import { Value } from "./value";
import { Variables } from "./variables";

export type Term =
  | { readonly kind: "literal"; readonly value: Value }
  | { readonly kind: "dot" }
  | { readonly kind: "variable" | "function"; readonly name: string }
  | { readonly kind: "group"; readonly pipeline: Pipeline };

/** A term and the fields that are read from it, as in `$tenant.plan.size`. */
export interface Operand {
  readonly term: Term;
  readonly fields: readonly string[];
  /** For errors. */
  readonly text: string;
}

/** `$a := first x y | second z` */
export interface Pipeline {
  readonly variables: readonly string[];
  /** `:=`, as opposed to `=`. */
  readonly declares: boolean;
  readonly commands: readonly (readonly Operand[])[];
}

/** What a pipeline may name. */
export interface Names {
  hasFunction(name: string): boolean;
  /** A pipeline adds the variables that it declares. */
  readonly variables: Variables<true>;
}

const NAME = /^[\p{L}_]/u;
const FIELD = /^\.[\p{L}_]/u;

/** Parses an action's words from `from` on. Only `range` takes two variables. */
export function parsePipeline(action: Action, from: number, names: Names, maxVariables = 1): Pipeline {
  const { words, at } = action;
  let position = from;
  const peek = (ahead = 0): string => words[position + ahead]?.text ?? "";
  const problem = (detail: string): TemplateError => new TemplateError(detail, at);
  const unexpected = (): TemplateError =>
    problem(`this template has a syntax error at ${peek() ? `"${peek().slice(0, 40)}"` : "its end"}. Correct it.`);

  function pipeline(variableCount: number): Pipeline {
    const count = variableCount === 2 && peek(1) === "," && peek(2).startsWith("$") ? 2 : 1;
    const operator = peek().startsWith("$") ? peek(2 * count - 1) : "";
    const variables = operator === ":=" || operator === "=" ? [peek(), peek(2)].slice(0, count) : [];
    position += 2 * variables.length;
    if (operator === ":=") variables.forEach((name) => names.variables.declare(name, true));
    variables.forEach(checkVariable);

    const commands = [command()];
    while (peek() === "|") {
      position++;
      // Go takes a pipe with nothing after it.
      if (peek() !== "" && peek() !== ")") commands.push(command());
    }
    return { variables, declares: operator === ":=", commands };
  }

  function command(): Operand[] {
    if (peek() === "nil") throw unexpected();
    const operands = [operand()];
    while (!["", "|", ")"].includes(peek())) {
      if (!words[position].spaced) throw unexpected();
      operands.push(operand());
    }
    return operands;
  }

  function operand(): Operand {
    const start = position;
    const first: Term = FIELD.test(peek()) ? { kind: "dot" } : term();
    const fields: string[] = [];
    while (FIELD.test(peek()) && (position === start || !words[position].spaced)) {
      fields.push(toBytes(words[position++].text.slice(1)));
    }
    if (peek() === "-" && fields.length > 0) {
      throw problem('a field\'s name cannot hold "-". Read it with "index", as in index .Values "my-key".');
    }
    const name = first.kind === "group" ? "(...)" : first.kind === "dot" && fields.length > 0 ? "" : words[start].text;
    return { term: first, fields, text: [name, ...fields.map(toText)].join(".") };
  }

  function term(): Term {
    const word = peek();
    const value = parseLiteral(word);
    if (value === undefined && !/^[.(]$|^\$/.test(word) && !NAME.test(word)) throw unexpected();
    position++;
    if (value !== undefined) return { kind: "literal", value };
    if (word === ".") return { kind: "dot" };
    if (word.startsWith("$")) return { kind: "variable", name: checkVariable(word) };
    if (word === "(") {
      const inner = nested(() => pipeline(1));
      if (peek() !== ")") throw unexpected();
      position++;
      return { kind: "group", pipeline: inner };
    }
    if (word !== "and" && word !== "or" && !names.hasFunction(word))
      throw problem(`there is no function "${word}". Check its spelling.`);
    return { kind: "function", name: word };
  }

  function checkVariable(name: string): string {
    if (names.variables.get(name)) return name;
    throw problem(`the variable ${name} is not declared here. Declare it with ":=", outside any block that has ended.`);
  }

  const result = pipeline(maxVariables);
  if (position < words.length) throw unexpected();
  return result;
}
