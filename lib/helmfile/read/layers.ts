import { attempt, HelmfileProblem, Location } from "../problem";
import { renderFile } from "../template/render";
import { EMPTY_MAP, mergeSettings, YamlNode } from "../yaml/node";
import { parseYaml } from "../yaml/parse";
import { countLineBreaks, SourceText } from "../yaml/source-text";
import { Environment } from "./environment";
import { findFiles, readText } from "./files";
import { checkKeys, checkKnownKeys, ENVIRONMENT_KEYS, HELMFILE_KEYS } from "./keys";

/** A helmfile with its parts and bases merged. */
export interface Layered {
  readonly settings: YamlNode;
  readonly environment: Environment;
}

interface Part {
  readonly text: string;
  readonly start: Required<Location>;
}

/** Reads one helmfile. Every path in it, and in its bases, is relative to `directory`. */
export function readLayers(file: string, directory: string, initial: Environment, isBase = false): Layered {
  const parts = splitParts(file);
  const { renderYaml, warn } = initial.invocation;
  const asPlainYaml = (part: Part): YamlNode[] =>
    parseYaml(SourceText.withoutTemplates(part.text, part.start), "helmfile");
  const isTemplate =
    file.endsWith(".gotmpl") ||
    (renderYaml ?? parts.some((part) => part.text.includes("{{") && needsRendering(() => asPlainYaml(part))));

  const withBases = (documents: YamlNode[], environment: Environment): Layered => {
    documents.forEach((document) => checkKnownKeys(document, HELMFILE_KEYS));
    const own = mergeSettings(documents);
    if (isBase && !own.get("bases").isZero) {
      throw own.get("bases").problem('a base cannot have "bases". List them all in the helmfile itself.');
    }
    const bases: YamlNode[] = [];
    let current = environment;
    for (const path of own
      .get("bases")
      .list()
      .flatMap((entry) => findFiles(entry, { directory, warn }))) {
      const base = readLayers(path, directory, current, true);
      bases.push(base.settings);
      current = base.environment;
    }
    checkKeys(own.get("environments").get(initial.invocation.environmentName), ENVIRONMENT_KEYS);
    return { settings: mergeSettings([...bases, own]), environment: current.extend(own, directory) };
  };

  const readPart = (part: Part, environment: Environment): Layered => {
    if (!isTemplate) return withBases(asPlainYaml(part), environment);
    const render = (scope: Environment): SourceText => renderFile(part.text, part.start, scope);
    const draft = render(environment);
    const first = withBases(parseYaml(draft, "helmfile"), environment);
    // helmfile 0 renders twice, so that a part can read the environment that it defines itself.
    const final = first.environment === environment ? draft : render(first.environment);
    return final === draft ? first : withBases(parseYaml(final, "helmfile"), environment);
  };

  return parts.reduce<Layered>(
    (sofar, part) => {
      const { settings, environment } = readPart(part, sofar.environment);
      return { settings: overlay(sofar.settings, settings, warn), environment };
    },
    { settings: EMPTY_MAP, environment: initial },
  );
}

function splitParts(file: string): Part[] {
  let line = 1;
  // The separator after a %YAML directive belongs to the directive.
  return readText(file)
    .replace(/^%YAML .*$/gm, "")
    .split("\n---\n")
    .map((text) => {
      const start = { file, line };
      line += countLineBreaks(text) + 2;
      return { text: `${text}\n`, start };
    });
}

/** A later part replaces an earlier part's lists, where a base's lists are joined. */
function overlay(earlier: YamlNode, later: YamlNode, warn: (warning: HelmfileProblem) => void): YamlNode {
  const replaced = ["releases", "repositories", "helmfiles"].filter(
    (key) => !earlier.get(key).isZero && !later.get(key).isZero,
  );
  for (const key of replaced) {
    warn(
      earlier
        .get(key)
        .problem(`a later "---" part replaces these "${key}", as it does in helmfile. Join the lists to keep both.`),
    );
  }
  return mergeSettings([earlier.without(replaced), later]);
}

const HELMFILE_CALL =
  /\{\{-?\s*`|\{\{[^{}]*(?:\b(?:env|requiredEnv|readFile|exec)\s+"|\.(?:Environment|StateValues)\b)/;

/**
 * Whether a file without ".gotmpl" was written for helmfile 0, which renders every file.
 *
 * It was if it is not YAML as it stands, or has a template where helmfile 1 would never render one.
 * A release's inline values may hold templates for the chart, so only helmfile's own calls count there.
 */
function needsRendering(parse: () => YamlNode[]): boolean {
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
