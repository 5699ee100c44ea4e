import { LIMITS } from "../limits";
import { HelmfileProblem } from "../problem";
import { findFiles, readText } from "../yaml/files";
import { checkKeys, SET_KEYS } from "../read/keys";
import { YamlNode, YamlScalar } from "../yaml/node";
import { DeclaredRelease } from "./declared-release";

/** Keys of maps and indexes of lists, from the root of the values. */
export type ValuePath = readonly (string | number)[];

/** One entry of `set` or `setString`. */
export interface Assignment {
  readonly name: string;
  readonly path: ValuePath;
  readonly value: YamlNode;
}

/** A release's `set` and `setString` entries in Helm's order: `--set`, `--set-string`, `--set-file`. */
export function readAssignments(release: DeclaredRelease): Assignment[] {
  const { spec, helmfile } = release;
  const { warn } = helmfile.environment.invocation;
  const fromFiles: Assignment[] = [];

  const read = (key: string, typed: (text: string) => YamlScalar, render = (node: YamlNode) => node): Assignment[] =>
    spec
      .get(key)
      .list()
      .flatMap((entry): Assignment[] => {
        checkKeys(entry, SET_KEYS);
        const nameNode = render(entry.get("name"));
        const target = { name: nameNode.text(), path: parsePath(nameNode) };
        const scalar = (node: YamlNode): YamlNode => new YamlNode(node.at, typed(node.text()), node.text());
        const value = render(entry.get("value"));
        const items = entry.get("values").list().map(render);

        if (value.text() !== "") return [{ ...target, value: scalar(value) }];
        if (items.length > 0) return [{ ...target, value: new YamlNode(entry.at, items.map(scalar)) }];
        if (entry.get("file").isNull) {
          warn(entry.problem(`"${target.name}" has no value, so it is skipped, as helmfile does. Set it in "values".`));
        } else {
          const [file] = findFiles(render(entry.get("file")), { directory: helmfile.directory, warn });
          fromFiles.push({ ...target, value: new YamlNode(entry.at, readText(file)) });
        }
        return [];
      });

  return [
    ...read("setTemplate", asHelmTypes, (node) => release.render(node)),
    ...read("set", asHelmTypes),
    ...read("setString", (text) => text),
    ...fromFiles,
  ];
}

/** `--set` knows booleans, null and integers without a leading zero. All else is text. */
function asHelmTypes(text: string): YamlScalar {
  if (/^(true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  const isInt64 = /^(0|[1-9]\d{0,18}|[-+]\d{1,19})$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return isInt64 ? Number(text) : text;
}

function parsePath(name: YamlNode): ValuePath {
  const text = name.text();
  const step = /((?:\\.|[^\\.[=])+)((?:\[\d+\])*)(?:\.(?!$)|$)/y;
  const path: (string | number)[] = [];
  do {
    const [, key, indexes] = step.exec(text) ?? [];
    if (key === undefined) {
      throw name.problem(`the name "${text}" is malformed. Write it as a.b[0].c, with \\. for a dot inside a key.`);
    }
    path.push(key.replace(/\\(.)/g, "$1"), ...(indexes.match(/\d+/g) ?? []).slice(0, LIMITS.nesting).map(Number));
  } while (step.lastIndex < text.length);

  if (path.length > LIMITS.nesting || path.some((part) => typeof part === "number" && part > LIMITS.listIndex)) {
    throw name.problem(
      `a name has at most ${LIMITS.nesting} steps, and indexes up to ${LIMITS.listIndex}. Use "values".`,
    );
  }
  return path;
}

/** Applies the assignments in order. `values` stays as it is, since anchors share its nodes with other releases. */
export function assign(values: YamlNode, assignments: readonly Assignment[]): YamlNode {
  const copies = new Set<YamlNode>();

  function put(node: YamlNode | undefined, [step, ...rest]: ValuePath, value: YamlNode): YamlNode {
    if (step === undefined) return value;
    if (node?.content instanceof HelmfileProblem) return node;
    const isIndex = typeof step === "number";
    const current = (isIndex ? node?.isList : node?.isMap) ? node! : new YamlNode(value.at, null);
    const copy = copies.has(current)
      ? current
      : new YamlNode(current.at, isIndex ? [...current.list()] : new Map(current.map()));
    copies.add(copy);

    if (isIndex) {
      const items = copy.content as YamlNode[];
      while (items.length < step) items.push(new YamlNode(value.at, null));
      items[step] = put(items[step], rest, value);
    } else {
      const entries = copy.content as Map<string, YamlNode>;
      entries.set(step, put(entries.get(step), rest, value));
    }
    return copy;
  }
  return assignments.reduce((result, { path, value }) => put(result, path, value), values);
}

export function valueAt(values: YamlNode, path: ValuePath): YamlNode | undefined {
  return path.reduce<YamlNode | undefined>((node, step) => {
    if (typeof step === "number") return node?.isList ? node.list()[step] : undefined;
    return node?.isMap ? node.map().get(step) : undefined;
  }, values);
}
