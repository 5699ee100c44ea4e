import { Token } from "cdktf";
import { FALSE_WORDS, TRUE_WORDS } from "../../kubernetes/go-yaml";
import { isPlainMap } from "../../terraform/escaping";
import { HelmfileProblem, Location } from "../problem";

export type YamlScalar = string | number | boolean | null;
export type YamlMap = ReadonlyMap<string, YamlNode>;
export type YamlContent = YamlScalar | readonly YamlNode[] | YamlMap | HelmfileProblem;

/** A YAML value that knows where it was written. An absent value reads as null. */
export class YamlNode {
  /** Wraps a value that was given in code. */
  static from(value: unknown, at?: Location): YamlNode {
    if (Array.isArray(value) && !Token.isUnresolved(value)) {
      return new YamlNode(
        at,
        value.map((item) => YamlNode.from(item, at)),
      );
    }
    if (isPlainMap(value)) {
      const entries = Object.entries(value).filter(([, item]) => item !== undefined);
      return new YamlNode(at, new Map(entries.map(([key, item]) => [key, YamlNode.from(item, at)])));
    }
    // A token for a list or a map is never merged into, and only the encoder looks inside it.
    const scalar: unknown = Array.isArray(value) ? Token.asAny(value) : (value ?? null);
    return new YamlNode(at, scalar as YamlScalar);
  }

  constructor(
    readonly at: Location | undefined,
    readonly content: YamlContent,
    /** A scalar as it was typed, since `version: 1.10` is not 1.1. */
    private readonly source?: string,
    /** A warning for when this value is used: helmfile reads it in a way that its author cannot mean. */
    readonly caveat?: string,
  ) {}

  get isNull(): boolean {
    return this.content === null;
  }

  get isMap(): boolean {
    return this.content instanceof Map;
  }

  get isList(): boolean {
    return Array.isArray(this.content);
  }

  /** Whether this asks for nothing: null, false, zero, or an empty string, list or map. */
  get isZero(): boolean {
    const { content } = this;
    if (content instanceof Map) return content.size === 0;
    return Array.isArray(content) ? content.length === 0 : !content;
  }

  problem(detail: string): HelmfileProblem {
    return new HelmfileProblem(this.at, detail);
  }

  get(key: string): YamlNode {
    return this.map().get(key) ?? new YamlNode(this.at, null);
  }

  /** This value, or `fallback` when it is null. */
  or(fallback: YamlNode): YamlNode {
    return this.isNull ? fallback : this;
  }

  map(): YamlMap {
    if (this.content instanceof Map) return this.content;
    if (this.isNull) return new Map();
    throw this.mismatch("a map of keys and values");
  }

  list(): readonly YamlNode[] {
    if (Array.isArray(this.content)) return this.content;
    if (this.isNull) return [];
    throw this.mismatch('a list, with "- " before each item');
  }

  /** The scalar as it was typed, or "" for null. */
  text(): string {
    if (this.isNull) return "";
    if (typeof this.content === "object") throw this.mismatch("a single value");
    return this.source ?? String(this.content);
  }

  boolean(): boolean | undefined {
    if (this.isNull) return undefined;
    if (TRUE_WORDS.test(this.text())) return true;
    if (FALSE_WORDS.test(this.text())) return false;
    throw this.mismatch("true or false");
  }

  wholeNumber(): number | undefined {
    if (this.isNull) return undefined;
    if (!/^\d+$/.test(this.text())) throw this.mismatch("a whole number");
    return Number(this.text());
  }

  /** The value as JSON data. `check` sees every node. */
  plain(check?: (node: YamlNode) => void): unknown {
    if (this.content instanceof HelmfileProblem) throw this.content;
    check?.(this);
    if (this.isList) return this.list().map((item) => item.plain(check));
    if (this.isMap) return Object.fromEntries([...this.map()].map(([key, item]) => [key, item.plain(check)]));
    return this.content;
  }

  withCaveat(caveat: string): YamlNode {
    return new YamlNode(this.at, this.content, this.source, caveat);
  }

  with(key: string, value: YamlNode): YamlNode {
    return new YamlNode(this.at, new Map(this.map()).set(key, value));
  }

  without(keys: readonly string[]): YamlNode {
    return new YamlNode(this.at, new Map([...this.map()].filter(([key]) => !keys.includes(key))));
  }

  private mismatch(expected: string): HelmfileProblem {
    if (this.content instanceof HelmfileProblem) return this.content;
    const found = this.isMap ? "a map" : this.isList ? "a list" : JSON.stringify(this.content).slice(0, 80);
    return this.problem(`found ${found} where helmfile takes ${expected}.`);
  }
}

export const EMPTY_MAP = new YamlNode(undefined, new Map());
