import { attempt, HelmfileProblem, Location } from "../problem";
import { YamlNode } from "../yaml/node";
import { countLineBreaks, SourceText } from "../yaml/source-text";
import { evaluateAction, TemplateScope, unsupportedTemplate } from "./action";

/** One `{{ }}`, or a whole block from its opening action to its `{{ end }}`. */
interface Action {
  readonly start: number;
  readonly end: number;
  readonly code: string;
  readonly trimsBefore: boolean;
  readonly trimsAfter: boolean;
}

const OPENS_BLOCK = /^(?:if|range|with|define|block)\b/;
// A comment, or an assignment to a variable, whose uses are what gets reported.
const WRITES_NOTHING = /^(?:\/\*|\$\w+\s*:?=)/;

/** Renders a file's Go templates. What cannot be rendered becomes a problem in the value that holds it. */
export function renderFile(text: string, start: Required<Location>, scope: TemplateScope): SourceText {
  const output = new SourceText(start);
  let position = 0;
  let line = start.line;
  let trimNext = false;

  const copyUpTo = (end: number, trimEnd: boolean): void => {
    const literal = text.slice(position, end);
    const kept = trimNext ? literal.trimStart() : literal;
    const firstLine = line + countLineBreaks(literal) - countLineBreaks(kept);
    output.append(trimEnd ? kept.trimEnd() : kept, (lineBreaks) => firstLine + lineBreaks);
  };

  for (const action of findActions(text, start)) {
    const at = { file: start.file, line: line + countLineBreaks(text.slice(position, action.start)) };
    const result = attempt(() => {
      if (WRITES_NOTHING.test(action.code)) return "";
      return evaluateAction(action.code, at, scope, (token) => output.placeholderFor(token));
    });

    const rendered = typeof result === "string";
    copyUpTo(action.start, rendered && action.trimsBefore);
    output.append(rendered ? result : standIn(text, action, result, output), () => at.line);
    position = action.end;
    line = at.line + countLineBreaks(text.slice(action.start, action.end));
    trimNext = rendered && action.trimsAfter;
  }
  copyUpTo(text.length, false);
  return output;
}

/** Renders the templates in a string that is already parsed, such as a release's `name`. */
export function renderField(node: YamlNode, scope: TemplateScope): YamlNode {
  if (typeof node.content !== "string" || !node.content.includes("{{")) return node;
  const output = attempt(() => renderFile(node.text(), { file: "", line: 1, ...node.at }, scope));
  return new YamlNode(node.at, output instanceof HelmfileProblem ? output : output.restore(output.text));
}

function* findActions(text: string, start: Required<Location>): Generator<Action> {
  const unclosed = (offset: number, what: string): HelmfileProblem =>
    new HelmfileProblem(
      { file: start.file, line: start.line + countLineBreaks(text.slice(0, offset)) },
      `this template has no closing ${what}. Close it within the same "---" part.`,
    );
  const openBlocks: Action[] = [];

  for (let open = text.indexOf("{{"); open >= 0;) {
    const end = endOfAction(text, open);
    if (end === undefined) throw unclosed(open, '"}}"');
    const inside = text.slice(open + 2, end - 2);
    const trimsBefore = /^-\s/.test(inside);
    const trimsAfter = /\s-$/.test(inside);
    const code = inside.slice(trimsBefore ? 1 : 0, trimsAfter ? -1 : undefined).trim();
    const action = { start: open, end, code, trimsBefore, trimsAfter };

    if (OPENS_BLOCK.test(code)) {
      openBlocks.push(action);
    } else {
      const whole = code === "end" ? { ...(openBlocks.pop() ?? action), end } : action;
      if (openBlocks.length === 0) yield whole;
    }
    open = text.indexOf("{{", end);
  }
  if (openBlocks.length > 0) throw unclosed(openBlocks[0].start, "{{ end }}");
}

function endOfAction(text: string, open: number): number | undefined {
  const pieces = /\}\}|"(?:[^"\\\n]|\\.)*"|`[^`]*`|\/\*[^]*?(?:\*\/|$)/g;
  pieces.lastIndex = open + 2;
  for (let piece = pieces.exec(text); piece; piece = pieces.exec(text)) {
    if (piece[0] === "}}") return pieces.lastIndex;
  }
  return undefined;
}

/**
 * YAML that takes the place of an action that failed.
 *
 * A block on lines of its own leaves its outermost keys or list items behind, each holding the problem.
 * So the problem lands in the release that the block belongs to, and spoils only what the block might set.
 */
function standIn(text: string, action: Action, problem: HelmfileProblem, output: SourceText): string {
  const [, ...lines] = text.slice(action.start, action.end).split("\n");
  if (!OPENS_BLOCK.test(action.code) || lines.length === 0) return output.placeholderFor(problem);

  const opensItsLine = text.slice(text.lastIndexOf("\n", action.start) + 1, action.start).trim() === "";
  const content = lines.filter((line) => !/^\s*(?:#|\{\{-?\s*(?:if|else|end|range|with)\b|$)/.test(line));
  const indent = content[0]?.search(/\S/);
  if (!opensItsLine || indent === undefined || content.some((line) => line.search(/\S/) < indent)) {
    throw unsupportedTemplate(action.code, problem.at!);
  }
  const outermost = content.filter((line) => line.search(/\S/) === indent);
  const openings = new Set(outermost.map((line) => /^\s*(?:-(?=\s|$)|[\w./-]+:(?=\s|$))?/.exec(line)![0]));
  return [...openings].map((opening) => `\n${opening} ${output.placeholderFor(problem)}`).join("");
}
