import { dirname } from "node:path";
import { HelmfileProblem } from "../problem";
import { Place } from "../template/error";
import { FileSearch, findFiles, readText } from "../yaml/files";
import { YamlNode } from "../yaml/node";
import { Dialect, parseYaml } from "../yaml/parse";
import { SourceText } from "../yaml/source-text";

export type RenderFile = (text: string, start: Place, directory: string) => SourceText;

/** Reads a `values` list, whose entries are maps or name files, into one map for each layer. */
export function readValues(
  entries: readonly YamlNode[],
  search: FileSearch,
  render: RenderFile,
  dialect: Dialect,
): YamlNode[] {
  function readFile(file: string): YamlNode[] {
    if (file.endsWith(".hcl")) throw new HelmfileProblem({ file }, "HCL values are not supported. Write them as YAML.");
    const text = readText(file);
    const start = { file, line: 1 };
    const source = file.endsWith(".gotmpl")
      ? render(text, start, dirname(file))
      : SourceText.withoutTemplates(text, start);
    const documents = parseYaml(source, dialect).map((document) => new YamlNode(document.at, document.map()));
    if (dialect === "helmfile" && documents.length > 1) {
      search.warn(
        documents[1].problem('these values count here, but helmfile reads nothing after a "---". Join the parts.'),
      );
    }
    return documents;
  }

  return entries.flatMap((entry) => {
    if (entry.isNull) return [];
    return entry.isMap ? [entry] : findFiles(entry, search).flatMap(readFile);
  });
}
