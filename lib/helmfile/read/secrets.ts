import { attempt, describePath, HelmfileProblem } from "../problem";
import { expand, FileSearch, readYaml } from "../yaml/files";
import { YamlNode } from "../yaml/node";

/** The prop that takes the place of some `secrets`. */
export interface Replacement {
  /** As an error names it. */
  readonly prop: string;
  readonly values: YamlNode;
}

/**
 * For `secretsFromCode`: a layer of values for each entry of `secrets`, with a problem in the place of each secret.
 * SOPS leaves the keys readable, so a secret that code does not replace is an error, and never silently missing.
 */
export function secretLayers(
  entries: readonly YamlNode[],
  search: FileSearch,
  { prop, values }: Replacement,
): YamlNode[] {
  const isOptional = (search.whenMissing?.text() || "Error") !== "Error";
  return entries.flatMap((entry) => {
    if (entry.isNull) return [];
    const files = entry.isMap ? [] : expand(entry.text(), search.directory);
    if (!entry.isMap && files.length === 0 && isOptional) return [];
    if (values.isZero)
      throw entry.problem(`"secretsFromCode" is set, but ${prop} is empty. Pass these secrets there, as tokens.`);

    const documents = entry.isMap ? [entry] : files.map(readKeys);
    if (documents.length === 0 || documents.includes(undefined)) {
      search.warn(
        entry.problem(`the keys of "${entry.text()}" cannot be read, so nothing checks that ${prop} has them all.`),
      );
    }
    const withProblems = (node: YamlNode, path: readonly string[]): YamlNode => {
      if (node.isMap) {
        return new YamlNode(
          node.at,
          new Map([...node.map()].map(([key, item]) => [key, withProblems(item, [...path, key])])),
        );
      }
      const source = node.at ? ` of ${describePath(node.at.file)}` : "";
      return new YamlNode(
        entry.at,
        entry.problem(`the secret "${path.join(".")}"${source} is not in ${prop}. Pass it there, as a token.`),
      );
    };
    return documents.flatMap((document) => (document ? [withProblems(document, [])] : []));
  });
}

function readKeys(file: string): YamlNode | undefined {
  const document = attempt(() => readYaml(file));
  if (document instanceof HelmfileProblem || !document?.isMap) return undefined;
  const secrets = document.without(["sops"]);
  // SOPS puts a file that it takes as binary under this one key.
  return secrets.map().size === 1 && secrets.map().has("data") && !secrets.get("data").isMap ? undefined : secrets;
}
