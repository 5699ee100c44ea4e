import { toYaml } from "../functions/to-yaml";
import { toValue } from "../render/values";
import { toText } from "../template/bytes";
import { YamlNode } from "../yaml/node";
import { parseYaml } from "../yaml/parse";
import { SourceText } from "../yaml/source-text";
import { DeclaredRelease } from "./declared-release";

/**
 * Renders a map in `valuesTemplate`.
 *
 * helmfile writes the map as YAML, renders that, and reads it again, so an `indent` is meant for that YAML.
 * Where this fails, each string is rendered alone, which also gives a problem its own line.
 */
export function renderValuesTemplate(map: YamlNode, release: DeclaredRelease): YamlNode {
  const { environment, directory } = release.helmfile;
  const { report, rendererIn, warn } = environment.invocation;
  const at = { file: "", line: 1, ...map.at };
  const asHelmfileDoes = report.trial(() => {
    const yaml = new YamlNode(at, toText(toYaml(toValue(map, { warn }))));
    const rendered = rendererIn(directory).field(yaml, release.templateData).text();
    const [result = map] = parseYaml(new SourceText(rendered, () => at), "helmfile");
    return new YamlNode(at, result.map());
  });
  return asHelmfileDoes.failures === 0 ? asHelmfileDoes.accept() : renderEach(map, release);
}

function renderEach(node: YamlNode, release: DeclaredRelease): YamlNode {
  const render = (item: YamlNode): YamlNode => renderEach(item, release);
  if (node.isList) return new YamlNode(node.at, node.list().map(render));
  if (!node.isMap) return release.render(node);
  const renderKey = (key: string): string => release.render(YamlNode.from(key, node.at)).text();
  return new YamlNode(node.at, new Map([...node.map()].map(([key, value]) => [renderKey(key), render(value)])));
}
