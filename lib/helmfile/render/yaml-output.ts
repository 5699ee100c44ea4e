import { isUtf8 } from "node:buffer";
import { InputError } from "../../terraform/errors";
import { describeLocation, HelmfileProblem, LimitProblem } from "../problem";
import { checkSize, spend } from "../template/budget";
import { toBuffer, toBytes } from "../template/bytes";
import { LimitError, Place, TemplateError } from "../template/error";
import { Output } from "../template/evaluator";
import { Statement } from "../template/parser";
import { countLineBreaks, placeholder, SourceText } from "../yaml/source-text";
import { lineBefore, standIn } from "./stand-in";

/** Lines of output that come from one place, or from the lines after it. */
interface Run {
  readonly firstLine: number;
  readonly at: Place;
  readonly isSource: boolean;
}

const RECENT_PIECES = 200;

/** Collects a rendered file. What cannot be rendered becomes a problem in the value that holds it. */
export class YamlOutput implements Output {
  private readonly pieces: string[] = [];
  private readonly runs: Run[];
  private readonly problems: HelmfileProblem[] = [];
  private readonly serious: HelmfileProblem[] = [];
  private size = 0;
  private line = 1;

  constructor(private readonly start: Place) {
    this.runs = [{ firstLine: 1, at: start, isSource: false }];
  }

  write(bytes: string, at: Place, isSource: boolean): void {
    checkSize((this.size += bytes.length));
    const lineBreaks = countLineBreaks(bytes);
    const startsLine = this.pieces[this.pieces.length - 1]?.endsWith("\n") ?? true;
    if (bytes === "") return;
    spend(2);
    if (startsLine || lineBreaks > 0) {
      const skipped = startsLine ? 0 : 1;
      this.runs.push({
        firstLine: this.line + skipped,
        at: isSource ? { ...at, line: at.line + skipped } : at,
        isSource,
      });
    }
    this.pieces.push(bytes);
    this.line += lineBreaks;
  }

  writeFailure(error: InputError, statement: Statement): void {
    const problem = asProblem(error, statement.at);
    const recent = (): string => this.pieces.slice(-RECENT_PIECES).join("");
    const text = standIn(statement, placeholder(this.problems.length), recent);
    if (text === undefined) throw error;
    this.problems.push(problem);
    if (!/(?:^|\s)#/.test(lineBefore(statement))) this.serious.push(problem);
    this.write(toBytes(text), statement.at, false);
  }

  finish(): SourceText {
    const text = asText(this.pieces.join(""), this.start);
    return new SourceText(text, (line) => this.locate(line), this.problems, this.serious);
  }

  private locate(line: number): Place {
    let [low, high] = [0, this.runs.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.runs[middle].firstLine <= line) low = middle;
      else high = middle - 1;
    }
    const { firstLine, at, isSource } = this.runs[low];
    return isSource ? { file: at.file, line: at.line + line - firstLine } : at;
  }
}

export function asText(bytes: string, at: Place): string {
  const buffer = toBuffer(bytes);
  if (isUtf8(buffer)) return buffer.toString();
  throw new HelmfileProblem(at, 'a template here writes bytes that are not UTF-8. Encode binary data with "b64enc".');
}

/** @param at is where the error is if it does not say so itself */
export function asProblem(error: InputError, at: Place): HelmfileProblem {
  if (error instanceof HelmfileProblem) return error;
  const { at: own = at, calledFrom } = error as TemplateError;
  const caller =
    calledFrom && describeLocation(calledFrom) !== describeLocation(own)
      ? ` It was called from ${describeLocation(calledFrom)}.`
      : "";
  return new (error instanceof LimitError ? LimitProblem : HelmfileProblem)(own, error.message + caller);
}
