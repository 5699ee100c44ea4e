import { LIMITS } from "../limits";
import { describeLocation, HelmfileProblem } from "../problem";
import { checkKeys, INHERIT_KEYS } from "../read/keys";
import { conflicts, mergeSettings } from "../yaml/merge";
import { YamlNode } from "../yaml/node";

/** A release with the templates that it inherits. Its own settings win. */
export function inherit(release: YamlNode, settings: YamlNode, warn: Warn): YamlNode {
  let inherited = 0;

  function withTemplates(node: YamlNode, entries: readonly YamlNode[], chain: readonly string[]): YamlNode {
    const templates = entries.map((entry) => {
      checkKeys(entry, INHERIT_KEYS);
      const name = entry.get("template").text();
      const template = settings.get("templates").map().get(name);
      if (!template) throw entry.problem(`the template "${name}" is not defined. Add it to "templates".`);
      if (chain.includes(name)) {
        throw entry.problem(`templates inherit in a cycle: ${[...chain, name].join(" -> ")}. Remove one "inherit".`);
      }
      if (++inherited > LIMITS.inheritedTemplates) {
        throw release.problem(`this release inherits more than ${LIMITS.inheritedTemplates} templates. Join some.`);
      }
      const excepted = asList(entry.get("except")).map((key) => key.text());
      return withTemplates(template, asList(template.get("inherit")), [...chain, name]).without(excepted);
    });
    return [...templates, node].reduce((earlier, later) => {
      warnOfOverrides(earlier, later, warn);
      return mergeSettings([earlier, later]);
    });
  }

  const own = asList(release.get("inherit"));
  const defaults = asList(settings.get("defaultInherit"))
    .filter((name) => !own.some((entry) => entry.get("template").text() === name.text()))
    .map((name) => new YamlNode(name.at, new Map([["template", name]])));
  return withTemplates(release, [...defaults, ...own], []);
}

function asList(node: YamlNode): readonly YamlNode[] {
  return node.isList || node.isNull ? node.list() : [node];
}

type Warn = (warning: HelmfileProblem) => void;

/** In helmfile, false, 0 and "" replace nothing, which nobody who overrides a template means. */
function warnOfOverrides(earlier: YamlNode, later: YamlNode, warn: Warn): void {
  for (const { key, first, second } of conflicts(earlier, later).filter(
    (conflict) => conflict.second.isZero && !conflict.first.isZero,
  )) {
    const where = first.at ? ` at ${describeLocation(first.at)}` : "";
    warn(
      second.problem(
        `this "${key}" counts here, but helmfile keeps the one that is inherited${where}. Set it in one place.`,
      ),
    );
  }
}
