import { attempt } from "../problem";
import { YamlNode } from "../yaml/node";

const HELMFILE_CALL =
  /\{\{-?\s*`|\{\{[^{}]*(?:\b(?:env|requiredEnv|readFile|exec)\s+"|\.(?:Environment|StateValues)\b)/;

/**
 * Whether a file without ".gotmpl" was written for helmfile 0, which renders every file.
 *
 * It was if it is not YAML as it stands, or has a template where helmfile 1 would never render one.
 * A release's inline values may hold templates for the chart, so only helmfile's own calls count there.
 */
export function needsRendering(parse: () => YamlNode[]): boolean {
  const holds = (node: YamlNode, template: RegExp): boolean => {
    if (node.isMap) return [...node.map().values()].some((value) => holds(value, template));
    return node.isList ? node.list().some((item) => holds(item, template)) : template.test(node.text());
  };
  const releaseNeedsIt = (release: YamlNode): boolean =>
    holds(release, /\{\{-?\s*`/) ||
    ["installed", "condition", "kubeContext"].some((key) => holds(release.get(key), /\{\{/)) ||
    ["values", "set", "setString"].some((key) =>
      release
        .get(key)
        .list()
        .some((entry) => entry.isMap && holds(entry, HELMFILE_CALL)),
    );

  return (
    attempt(() =>
      parse().some(
        (document) =>
          holds(document.without(["releases", "templates", "commonLabels", "hooks"]), /\{\{/) ||
          [...document.get("releases").list(), ...document.get("templates").map().values()].some(releaseNeedsIt),
      ),
    ) !== false
  );
}
