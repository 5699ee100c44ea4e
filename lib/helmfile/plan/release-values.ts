import { readValues } from "../read/environment";
import { mergeValues, YamlNode } from "../yaml/node";
import { DeclaredRelease } from "./declared-release";
import { assign, readAssignments, valueAt } from "./set-values";

export interface ReleaseValues {
  readonly values: Record<string, unknown>;
  /**
   * The integers that `set` assigns, which go to Helm as `--set` too.
   * Helm reads a number in `values` as a float, and a chart would print an account id as 1.11122223333e+11.
   */
  readonly integers: readonly { readonly name: string; readonly value: string }[];
}

/** Merges a release's `values`, `set` and `setString`, then what was given in code. */
export function readReleaseValues(release: DeclaredRelease, fromCode: YamlNode): ReleaseValues {
  const { spec, helmfile } = release;
  const { warn, renderYaml } = helmfile.environment.invocation;
  const prefix = spec.get("valuesPathPrefix").text();
  const asPath = (entry: YamlNode): YamlNode => YamlNode.from(prefix + release.render(entry).text(), entry.at);

  const inline = spec.get("values").list();
  if (renderYaml === undefined)
    inline.filter((entry) => entry.isMap).forEach((entry) => warnIfAmbiguous(entry, release));
  const entries = [
    ...spec
      .get("valuesTemplate")
      .list()
      .map((entry) => (entry.isMap ? renderAll(entry, release) : entry)),
    ...inline,
  ].map((entry) => (entry.isMap || entry.isNull ? entry : asPath(entry)));

  const whenMissing = spec.get("missingFileHandler").or(helmfile.settings.get("missingFileHandler"));
  const layers = readValues(entries, { directory: helmfile.directory, whenMissing, warn }, release, "helm");
  const assignments = readAssignments(release);
  const merged = mergeValues([assign(mergeValues(layers), assignments), fromCode]);

  return {
    values: merged.plain(checkScalar) as Record<string, unknown>,
    integers: assignments
      .filter(({ path, value }) => valueAt(merged, path) === value)
      .flatMap(({ name, value }) =>
        value.isList
          ? value.list().map((item, index) => ({ name: `${name}[${index}]`, item }))
          : [{ name, item: value }],
      )
      .filter(({ item }) => typeof item.content === "number")
      .map(({ name, item }) => ({ name, value: item.text() })),
  };
}

function renderAll(node: YamlNode, release: DeclaredRelease): YamlNode {
  const render = (item: YamlNode): YamlNode => renderAll(item, release);
  if (node.isList) return new YamlNode(node.at, node.list().map(render));
  if (!node.isMap) return release.render(node);
  const renderKey = (key: string): string => release.render(YamlNode.from(key, node.at)).text();
  return new YamlNode(node.at, new Map([...node.map()].map(([key, value]) => [renderKey(key), render(value)])));
}

/** helmfile 0 fills in an inline "{{ .Values.x }}" from the environment, and helmfile 1 leaves it to the chart. */
function warnIfAmbiguous(node: YamlNode, release: DeclaredRelease): void {
  if (node.isMap || node.isList) {
    for (const item of node.isMap ? node.map().values() : node.list()) warnIfAmbiguous(item, release);
  } else if (typeof node.content === "string" && /\{\{[^{}]*\.Values\b/.test(node.content)) {
    release.helmfile.environment.invocation.warn(
      node.problem(
        'this template goes to the chart as text. Set "renderYaml" to true if helmfile should fill it in, or to false if not.',
      ),
    );
  }
}

function checkScalar(scalar: YamlNode): void {
  const { content, at } = scalar;
  // Values from code have no location, and are the user's text.
  const reference = at && typeof content === "string" ? /ref\+\w+:\/\//.exec(content)?.[0] : undefined;
  if (reference) {
    throw scalar.problem(
      `"${reference}" values are fetched by vals, which synth does not run. Override this one with a token in "releaseValues".`,
    );
  }
  if (typeof content === "number" && !Number.isFinite(content)) {
    throw scalar.problem(`${scalar.text()} is not a number that Helm takes. Put it in quotes.`);
  }
}
