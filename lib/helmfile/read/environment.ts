import { Token } from "cdktf";
import { HelmfileProblem, Location } from "../problem";
import { TemplateScope } from "../template/action";
import { renderFile } from "../template/render";
import { EMPTY_MAP, mergeValues, YamlNode } from "../yaml/node";
import { Dialect, parseYaml } from "../yaml/parse";
import { SourceText } from "../yaml/source-text";
import { FileSearch, findFiles, readText } from "./files";

/** What helmfile would take from its command line and its process. */
export interface Invocation {
  readonly environmentName: string;
  readonly namespace?: string;
  readonly stateValues: YamlNode;
  readonly givenVariables: Readonly<Record<string, string>>;
  readonly processVariables: Readonly<Record<string, string | undefined>>;
  /** Whether files without ".gotmpl" are templates; undefined decides by each file's content. */
  readonly renderYaml?: boolean;
  readonly warn: (warning: HelmfileProblem) => void;
}

interface Layers {
  /** The helmfile's top-level `values`. */
  readonly defaults: YamlNode;
  readonly values: YamlNode;
  /** From the including helmfile and from code. */
  readonly overrides: YamlNode;
  /** Why no value but an override can be trusted, such as `secrets` that might replace it. */
  readonly unreadable?: HelmfileProblem;
}

/** The values of the chosen environment, as far as one helmfile has defined them. */
export class Environment implements TemplateScope {
  static initial(invocation: Invocation, inherited: YamlNode = EMPTY_MAP): Environment {
    const overrides = mergeValues([inherited, invocation.stateValues]);
    return new Environment(invocation, { defaults: EMPTY_MAP, values: EMPTY_MAP, overrides });
  }

  private readonly merged: YamlNode;

  private constructor(
    readonly invocation: Invocation,
    private readonly layers: Layers,
  ) {
    this.merged = mergeValues([layers.defaults, layers.values, layers.overrides]);
  }

  /** This environment with what one more part of a helmfile adds to it. */
  extend(settings: YamlNode, directory: string): Environment {
    const chosen = settings.get("environments").get(this.invocation.environmentName);
    if (chosen.isZero && settings.get("values").isZero) return this;

    const whenMissing = chosen.get("missingFileHandler").or(settings.get("missingFileHandler"));
    const search = { directory, whenMissing, warn: this.invocation.warn };
    const read = (entries: YamlNode): YamlNode[] => readValues(entries.list(), search, this, "helmfile");
    const values = read(chosen.get("values"));
    if (chosen.get("mergeStrategy").text() === "fallback") values.reverse();

    const secrets = chosen.get("secrets");
    const unreadable = secrets.isZero
      ? this.layers.unreadable
      : secrets.problem(
          'the environment\'s "secrets" need helm-secrets, and may replace any value that a template reads. ' +
            'Pass the values that the selected releases read in "stateValues".',
        );
    return new Environment(this.invocation, {
      defaults: mergeValues([this.layers.defaults, ...read(settings.get("values"))]),
      values: mergeValues([this.layers.values, ...values]),
      overrides: this.layers.overrides,
      unreadable,
    });
  }

  value(path: readonly string[]): YamlNode | undefined {
    const { unreadable, overrides } = this.layers;
    if (unreadable && !lookUp(overrides, path)) throw unreadable;
    return lookUp(this.merged, path);
  }

  field(path: readonly string[], at: Location): YamlNode | undefined {
    const name = path.join(".");
    if (name === "Environment.Name") return YamlNode.from(this.invocation.environmentName);
    if (name === "Namespace") return YamlNode.from(this.invocation.namespace ?? "");

    const valuePath = /^(?:Values|StateValues|Environment\.Values)\.(.+)/.exec(name)?.[1];
    if (valuePath === undefined) return undefined;
    const value = this.value(valuePath.split("."));
    if (value) return value;
    throw new HelmfileProblem(
      at,
      `.${name} is not set in the environment "${this.invocation.environmentName}". ` +
        'Set it there, choose another "environment", or pass it in "stateValues".',
    );
  }

  variable(name: string, at: Location): string | undefined {
    const { givenVariables, processVariables, warn } = this.invocation;
    const isGiven = Object.keys(givenVariables).includes(name);
    const value: unknown = isGiven ? givenVariables[name] : processVariables[name];
    if (typeof value !== "string") return undefined;
    if (value && !isGiven && !Token.isUnresolved(value)) {
      warn(
        new HelmfileProblem(
          at,
          `${name} is read at synth, so its value lands in the stack's JSON. For a secret, pass a token in the "env" prop.`,
        ),
      );
    }
    return value;
  }
}

/** Reads a `values` list, whose entries are maps or name files, into one map for each layer. */
export function readValues(
  entries: readonly YamlNode[],
  search: FileSearch,
  scope: TemplateScope,
  dialect: Dialect,
): YamlNode[] {
  return entries.flatMap((entry) => {
    if (entry.isNull) return [];
    if (entry.isMap) return [entry];
    return findFiles(entry, search).flatMap((file) => readValuesFile(file, scope, dialect));
  });
}

function readValuesFile(file: string, scope: TemplateScope, dialect: Dialect): YamlNode[] {
  if (file.endsWith(".hcl")) throw new HelmfileProblem({ file }, "HCL values are not supported. Write them as YAML.");
  const text = readText(file);
  const start = { file, line: 1 };
  const source = file.endsWith(".gotmpl") ? renderFile(text, start, scope) : SourceText.withoutTemplates(text, start);
  return parseYaml(source, dialect).map((document) => new YamlNode(document.at, document.map()));
}

function lookUp(root: YamlNode, path: readonly string[]): YamlNode | undefined {
  return path.reduce<YamlNode | undefined>((node, key) => {
    if (node?.content instanceof HelmfileProblem) throw node.content;
    return node?.isMap ? node.map().get(key) : undefined;
  }, root);
}
