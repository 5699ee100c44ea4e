import { HelmfileProblem, Location } from "../problem";
import { mapTokens } from "../template/tokens";

// Private-use characters are legal anywhere in YAML and mean nothing to it.
const PLACEHOLDER = /\uE000(\d+)\uE001/g;

/** What stands in rendered text for the problem at this position in a `SourceText`'s list. */
export function placeholder(index: number): string {
  return `\uE000${index}\uE001`;
}

/**
 * Text on its way to the YAML parser.
 *
 * It knows which line of which file each of its own lines came from. A token, or a template that
 * cannot be rendered, crosses the parser as a placeholder.
 */
export class SourceText {
  static withoutTemplates(text: string, { file, line }: Required<Location>): SourceText {
    return new SourceText(text, (ownLine) => ({ file, line: line + ownLine - 1 }));
  }

  readonly text: string;
  private readonly deferred: (string | HelmfileProblem)[];
  private readonly restored = new Set<HelmfileProblem>();

  /** @param serious the problems that must not vanish in a comment */
  constructor(
    text: string,
    readonly locate: (line: number) => Required<Location>,
    readonly problems: readonly HelmfileProblem[] = [],
    private readonly serious: readonly HelmfileProblem[] = [],
  ) {
    this.deferred = [...problems];
    this.text = mapTokens(text, (token) => placeholder(this.deferred.push(token) - 1));
  }

  /** Puts the tokens back into a parsed string, or returns the first problem in it. */
  restore(parsed: string): string | HelmfileProblem {
    if (this.deferred.length === 0) return parsed;
    let problem: HelmfileProblem | undefined;
    const restored = parsed.replace(PLACEHOLDER, (text, index: string) => {
      const item = this.deferred[Number(index)] ?? text;
      if (typeof item === "string") return item;
      this.restored.add(item);
      problem ??= item;
      return "";
    });
    return problem ?? restored;
  }

  /** A problem that no value holds, so that nothing would report it. */
  get lostProblem(): HelmfileProblem | undefined {
    return this.serious.find((problem) => !this.restored.has(problem));
  }
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
