import { isAlias, isMap, isScalar, LineCounter, parseAllDocuments, ParsedNode, Scalar, YAMLMap } from "yaml";
import { FALSE_WORDS, GO_INTEGER, goInteger, NO_BREAK_SPACE, TRUE_WORDS } from "../../kubernetes/go-yaml";
import { LIMITS } from "../limits";
import { HelmfileProblem, Location } from "../problem";
import { YamlContent, YamlNode, YamlScalar } from "./node";
import { countLineBreaks, SourceText } from "./source-text";

/**
 * Which program reads a file. Helm reads a release's values files, where `yes` and `off` are booleans
 * and a repeated key wins. helmfile reads the rest, where they are words and a repeat is an error.
 */
export type Dialect = "helm" | "helmfile";

/** Parses every document that is not empty. */
export function parseYaml(source: SourceText, dialect: Dialect): YamlNode[] {
  const lineCounter = new LineCounter();
  const locate = (offset: number): Required<Location> => source.locate(lineCounter.linePos(offset).line);
  // The parser's own checks for repeated keys and its alias lookup are quadratic, so TreeBuilder does both.
  const options = { lineCounter, schema: "core", uniqueKeys: false, prettyErrors: false };

  return parseAllDocuments(source.text, options)
    .map((document) => {
      const [error] = document.errors;
      if (error?.code === "RESOURCE_EXHAUSTION") throw tooDeep(locate(error.pos[0]));
      if (error) throw syntaxProblem(source, locate(error.pos[0]), error.message);
      return new TreeBuilder(source, dialect, locate).build(document.contents, source.locate(1), 0);
    })
    .filter((document) => !document.isNull);
}

function syntaxProblem(source: SourceText, at: Required<Location>, reason: string): HelmfileProblem {
  const pasted = source.text.search(NO_BREAK_SPACE);
  if (pasted >= 0) return noBreakSpace(source.locate(countLineBreaks(source.text.slice(0, pasted)) + 1));
  // A template that could not be rendered just above is the likelier cause.
  const template = source.problems.filter((problem) => (problem.at?.line ?? 0) <= at.line + 1).pop();
  return template ?? new HelmfileProblem(at, `this is not valid YAML: ${reason}.`);
}

function noBreakSpace(at: Location): HelmfileProblem {
  return new HelmfileProblem(at, "this line has a no-break space, which YAML takes for a letter. Type a plain space.");
}

function tooDeep(at: Location): HelmfileProblem {
  return new HelmfileProblem(at, `values are nested more than ${LIMITS.nesting} levels deep. Flatten them.`);
}

interface Anchored {
  readonly node: YamlNode;
  readonly size: number;
  readonly height: number;
}

/** Turns one parsed document into `YamlNode`s, with aliases and merge keys resolved. */
class TreeBuilder {
  private readonly anchors = new Map<string, Anchored>();
  private size = 0;
  private deepest = 0;

  constructor(
    private readonly source: SourceText,
    private readonly dialect: Dialect,
    private readonly locate: (offset: number) => Location,
  ) {}

  build(parsed: ParsedNode | null, at: Location, depth: number): YamlNode {
    if (parsed === null) return new YamlNode(at, null);
    if (isAlias(parsed)) {
      const anchored = this.anchors.get(parsed.source);
      if (!anchored) {
        throw new HelmfileProblem(
          at,
          `the alias *${parsed.source} has no finished anchor above it. Define &${parsed.source} first, outside this value.`,
        );
      }
      this.count(anchored.size, depth + anchored.height, at);
      return anchored.node;
    }

    const before = { size: this.size, deepest: this.deepest };
    this.deepest = depth;
    this.count(1, depth, at);
    const node = isScalar(parsed)
      ? this.scalar(parsed, at)
      : new YamlNode(
          at,
          isMap(parsed)
            ? this.map(parsed, depth + 1)
            : parsed.items.map((item) => this.build(item, this.locate(item.range[0]), depth + 1)),
        );
    if (parsed.anchor) {
      this.anchors.set(parsed.anchor, { node, size: this.size - before.size, height: this.deepest - depth });
    }
    this.deepest = Math.max(this.deepest, before.deepest);
    return node;
  }

  private count(size: number, depth: number, at: Location): void {
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
    if (depth > LIMITS.nesting) throw tooDeep(at);
    if (this.size > LIMITS.expandedValues) {
      throw new HelmfileProblem(at, `the document expands to more than ${LIMITS.expandedValues} values. Split it.`);
    }
  }

  private scalar(parsed: Scalar.Parsed, at: Location): YamlNode {
    if (parsed.type === Scalar.PLAIN && NO_BREAK_SPACE.test(parsed.source)) throw noBreakSpace(at);
    const text = this.source.restore(parsed.source);
    if (text instanceof HelmfileProblem || text !== parsed.source) return new YamlNode(at, text);
    if (parsed.tag?.endsWith(":binary")) return new YamlNode(at, Buffer.from(text, "base64").toString());
    const value = typeof parsed.value === "object" && parsed.value !== null ? text : (parsed.value as YamlScalar);
    return new YamlNode(at, parsed.type === Scalar.PLAIN && !parsed.tag ? this.asGoReads(text, value) : value, text);
  }

  private asGoReads(text: string, value: YamlScalar): YamlScalar {
    if (this.dialect === "helm" && TRUE_WORDS.test(text)) return true;
    if (this.dialect === "helm" && FALSE_WORDS.test(text)) return false;
    return GO_INTEGER.test(text) ? goInteger(text) : value;
  }

  private map(parsed: YAMLMap.Parsed, depth: number): YamlContent {
    const own = new Map<string, YamlNode>();
    const merged: YamlNode[] = [];
    let problem: HelmfileProblem | undefined;

    for (const pair of parsed.items) {
      const at = this.locate(pair.key.range[0]);
      const key = this.build(pair.key, at, depth);
      const value = this.build(pair.value, at, depth);
      if (key.isMap || key.isList) {
        throw key.problem('a value that starts with "{{" is a map to YAML. Put it in quotes.');
      } else if (key.content instanceof HelmfileProblem) {
        problem ??= key.content;
      } else if (key.content === "<<") {
        merged.push(...(value.isList ? value.list() : [value]));
      } else {
        own.set(key.text(), this.settleRepeat(key, own.get(key.text()), value));
      }
    }
    return problem ?? new Map([...merged.reverse().flatMap((node) => [...node.map()]), ...own]);
  }

  private settleRepeat(key: YamlNode, earlier: YamlNode | undefined, later: YamlNode): YamlNode {
    if (earlier?.content instanceof HelmfileProblem) return earlier;
    if (!earlier || this.dialect === "helm" || later.content instanceof HelmfileProblem) return later;
    throw key.problem(`the key "${key.text()}" is also on line ${earlier.at?.line}. Keep one of them.`);
  }
}
