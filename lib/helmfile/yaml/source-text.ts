import { HelmfileProblem, Location } from "../problem";

// Private-use characters are legal anywhere in YAML and mean nothing to it.
const PLACEHOLDER = /\uE000(\d+)\uE001/g;

/**
 * Text on its way to the YAML parser.
 *
 * It remembers which line of the file each of its own lines came from. A token, or a template that
 * cannot be rendered, crosses the parser as a placeholder.
 */
export class SourceText {
  static withoutTemplates(text: string, start: Required<Location>): SourceText {
    const source = new SourceText(start);
    source.append(text, (lineBreaks) => start.line + lineBreaks);
    return source;
  }

  private content = "";
  private readonly fileLines: number[];
  private readonly deferred: (string | HelmfileProblem)[] = [];

  constructor(private readonly start: Required<Location>) {
    this.fileLines = [start.line];
  }

  get text(): string {
    return this.content;
  }

  get problems(): HelmfileProblem[] {
    return this.deferred.filter((item) => item instanceof HelmfileProblem);
  }

  /** `fileLineAfter` gives the file's line after each of the line breaks in `text`, counted from 1. */
  append(text: string, fileLineAfter: (lineBreaks: number) => number): void {
    this.content += text;
    for (let n = 1, total = countLineBreaks(text); n <= total; n++) this.fileLines.push(fileLineAfter(n));
  }

  placeholderFor(item: string | HelmfileProblem): string {
    return `\uE000${this.deferred.push(item) - 1}\uE001`;
  }

  /** Puts the tokens back into a parsed string, or returns the first problem in it. */
  restore(parsed: string): string | HelmfileProblem {
    if (this.deferred.length === 0) return parsed;
    let problem: HelmfileProblem | undefined;
    const restored = parsed.replace(PLACEHOLDER, (placeholder, index: string) => {
      const item = this.deferred[Number(index)] ?? placeholder;
      if (typeof item === "string") return item;
      problem ??= item;
      return "";
    });
    return problem ?? restored;
  }

  locate(line: number): Required<Location> {
    return { file: this.start.file, line: this.fileLines[line - 1] ?? this.start.line };
  }
}

export function countLineBreaks(text: string): number {
  return text.split("\n").length - 1;
}
