import { nested } from "./budget";
import { toBytes, toText } from "./bytes";
import { LimitError, Place, TemplateError } from "./error";
import { Action, lex, Span, Text } from "./lexer";
import { parseLiteral } from "./literals";
import { parsePipeline, Pipeline } from "./pipeline";
import { Variables } from "./variables";

export interface Block extends Span {
  readonly kind: "if" | "with" | "range";
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
}

export type Statement =
  | Block
  | (Span & { readonly kind: "print"; readonly pipeline: Pipeline })
  | (Span & { readonly kind: "template"; readonly name: string; readonly pipeline: Pipeline })
  | (Span & { readonly kind: "break" | "continue" })
  /** An action, or a whole block, with a mistake in it. It fails when it is reached. */
  | (Span & { readonly kind: "invalid"; readonly error: TemplateError; readonly isBlock: boolean });

export type Node = Text | Statement;

export interface Template {
  readonly nodes: readonly Node[];
  /** From `define` and `block`. */
  readonly definitions: ReadonlyMap<string, readonly Node[]>;
}

const NIL: Pipeline = {
  variables: [],
  declares: false,
  commands: [[{ term: { kind: "literal", value: null }, fields: [], text: "nil" }]],
};

export function parseTemplate(
  source: string,
  placeOf: (line: number) => Place,
  hasFunction: (name: string) => boolean,
): Template {
  return new Parser(lex(source, placeOf), hasFunction).parse();
}

/** Where in a template the parser is. */
interface Context {
  readonly variables: Variables<true>;
  readonly inLoop: boolean;
}

class Parser {
  private readonly definitions = new Map<string, readonly Node[]>();
  /** The first mistake in the outermost statement that is being read. */
  private mistake?: TemplateError;

  constructor(
    private readonly pieces: Iterator<Text | Action, undefined>,
    private readonly hasFunction: (name: string) => boolean,
  ) {}

  parse(): Template {
    const context = newContext();
    const nodes: Node[] = [];
    for (let piece = this.pieces.next().value; piece; piece = this.pieces.next().value) {
      if (piece.kind === "action" && keywordOf(piece) === "define") {
        this.define(piece, 2);
        if (this.mistake) throw this.mistake;
        continue;
      }
      const node = this.node(piece, context);
      const error = this.mistake;
      nodes.push(error && node.kind !== "text" ? { ...node, kind: "invalid", error, isBlock: "body" in node } : node);
      this.mistake = undefined;
    }
    return { nodes, definitions: this.definitions };
  }

  private node(piece: Text | Action, context: Context): Node {
    if (piece.kind === "text") return { ...piece, text: toBytes(piece.text) };
    const keyword = keywordOf(piece);
    switch (keyword) {
      case "if":
      case "with":
      case "range":
        return this.block(piece, 0, context);
      case "template":
        return this.call(piece, context);
      case "block":
        return { ...this.call(piece, context), end: this.define(piece, piece.words.length).end };
      case "break":
      case "continue":
        this.expect(
          context.inLoop && piece.words.length === 1,
          piece,
          `{{ ${keyword} }} stands alone, inside a range.`,
        );
        return { ...piece, kind: keyword };
      default:
        this.expect(keyword !== "define", piece, '"define" cannot be inside a block. Move it to the top level.');
        this.expect(
          keyword !== "end" && keyword !== "else",
          piece,
          `this {{ ${keyword} }} belongs to no block. Remove it.`,
        );
        return { ...piece, kind: "print", pipeline: this.pipeline(piece, 0, context) };
    }
  }

  /** @param keywordAt is 1 in `else if` and `else with` */
  private block(opening: Action, keywordAt: number, outer: Context): Block {
    const kind = opening.words[keywordAt].text as Block["kind"];
    const context = { ...outer, variables: new Variables(outer.variables) };
    const pipeline = this.pipeline(opening, keywordAt + 1, context, kind === "range" ? 2 : 1);
    const [body, closing] = this.nodesUpToEnd(opening, { ...context, inLoop: outer.inLoop || kind === "range" });
    const block = { ...opening, kind, pipeline, body, otherwise: [], end: closing.end };
    if (keywordOf(closing) === "end") return block;

    if (kind !== "range" && closing.words[1]?.text === kind) {
      const chained = nested(() => this.block(closing, 1, context));
      return { ...block, otherwise: [chained], end: chained.end };
    }
    const [otherwise, end] = this.nodesUpToEnd(opening, context);
    this.expect(closing.words.length === 1, closing, `this "else" cannot continue "${kind}". Nest the blocks.`);
    this.expect(keywordOf(end) === "end", end, "this block already has an {{ else }}. Remove one.");
    return { ...block, otherwise, end: end.end };
  }

  /** The nodes before the next `else` or `end`, and that action. */
  private nodesUpToEnd(opening: Action, context: Context): [Node[], Action] {
    const nodes: Node[] = [];
    for (let piece = this.pieces.next().value; piece; piece = this.pieces.next().value) {
      if (piece.kind === "action" && ["end", "else"].includes(keywordOf(piece))) {
        this.expect(keywordOf(piece) === "else" || piece.words.length === 1, piece, "{{ end }} takes nothing more.");
        return [nodes, piece];
      }
      const current = piece;
      nodes.push(nested(() => this.node(current, context)));
    }
    throw new TemplateError("this template has no closing {{ end }}. Add it.", opening.at);
  }

  private call(action: Action, context: Context): Statement {
    const pipeline = action.words.length > 2 ? this.pipeline(action, 2, context) : NIL;
    return { ...action, kind: "template", name: this.nameIn(action), pipeline };
  }

  /** Returns its `end`. */
  private define(opening: Action, wordCount: number): Action {
    const name = this.nameIn(opening);
    const [nodes, end] = this.nodesUpToEnd(opening, newContext());
    this.expect(
      opening.words.length === wordCount && keywordOf(end) === "end",
      opening,
      'write {{ define "name" }} ... {{ end }}.',
    );
    // As in Go, a blank definition replaces nothing.
    if (isBlank(this.definitions.get(name))) this.definitions.set(name, nodes);
    else this.expect(isBlank(nodes), opening, `the template "${toText(name)}" is defined twice. Keep one.`);
    return end;
  }

  private nameIn(action: Action): string {
    const name = parseLiteral(action.words[1]?.text ?? "");
    this.expect(typeof name === "string", action, `"${keywordOf(action)}" takes a name in quotes.`);
    return String(name);
  }

  private pipeline(action: Action, from: number, { variables }: Context, maxVariables?: number): Pipeline {
    try {
      if (!this.mistake) return parsePipeline(action, from, { variables, hasFunction: this.hasFunction }, maxVariables);
    } catch (error) {
      if (!(error instanceof TemplateError) || error instanceof LimitError) throw error;
      this.mistake = error;
    }
    return NIL;
  }

  private expect(holds: boolean, { at }: Action, problem: string): void {
    if (!holds) this.mistake ??= new TemplateError(problem, at);
  }
}

export function isBlank(nodes: readonly Node[] = []): boolean {
  return nodes.every((node) => node.kind === "text" && /^[ \t\r\n]*$/.test(node.text));
}

function keywordOf(action: Action): string {
  return action.words[0]?.text ?? "";
}

function newContext(): Context {
  const variables = new Variables<true>();
  variables.declare("$", true);
  return { variables, inLoop: false };
}
