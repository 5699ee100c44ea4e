import { Token } from "cdktf";
import { LIMITS } from "../limits";
import { Location } from "../problem";
import { Helmfile } from "../read/helmfiles";
import { checkKeys, INHERIT_KEYS } from "../read/keys";
import { TemplateScope } from "../template/action";
import { renderField } from "../template/render";
import { mergeSettings, YamlNode } from "../yaml/node";

const RELEASE_FIELDS = new Map([
  ["Name", "name"],
  ["Namespace", "namespace"],
  ["Chart", "chart"],
  ["ChartVersion", "version"],
  ["KubeContext", "kubeContext"],
]);

/** An entry of `releases`, with the templates that it inherits. Each field is rendered only when it is asked for. */
export class DeclaredRelease implements TemplateScope {
  readonly spec: YamlNode;
  private readonly rendering = new Set<YamlNode>();

  constructor(
    entry: YamlNode,
    readonly helmfile: Helmfile,
  ) {
    this.spec = inherit(entry, helmfile.settings);
  }

  get name(): string {
    const name = this.literal("name");
    if (!name) throw this.spec.problem('this release has no "name". Add one.');
    return name;
  }

  /** Empty when the helmfile leaves it to the kubeconfig. */
  get namespace(): string {
    return this.literal("namespace");
  }

  get kubeContext(): string {
    return this.literal("kubeContext");
  }

  /** `namespace/name`, which is unique in a cluster. */
  get id(): string {
    return `${this.namespace || "default"}/${this.name}`;
  }

  /** Whether `condition` and `installed` both ask for the release. */
  get isWanted(): boolean {
    const installed = this.setting("installedTemplate").or(this.spec.get("installed"));
    return this.meetsCondition() && installed.boolean() !== false;
  }

  /** A key of the release, rendered, with what the helmfile and the invocation override. */
  setting(key: string): YamlNode {
    const { settings, environment } = this.helmfile;
    const { namespace, environmentName } = environment.invocation;
    const own = this.spec.get(key);
    switch (key) {
      case "namespace":
        return this.render(YamlNode.from(namespace).or(settings.get(key)).or(own));
      case "chart":
        return this.render(settings.get(key).or(own).or(this.spec.get("directory")));
      case "kubeContext": {
        const ofEnvironment = settings.get("environments").get(environmentName).get(key);
        return settings.get(key).or(own).or(ofEnvironment).or(settings.get("helmDefaults").get(key));
      }
      default:
        return this.render(own);
    }
  }

  label(label: string): string | undefined {
    if (label === "name") return this.name;
    if (label === "namespace") return this.namespace;
    if (label === "chart") return this.literal("chart").split("/").pop();
    const value = this.declaredLabel(label);
    return value && literalText(value, `the label "${label}"`);
  }

  render(node: YamlNode): YamlNode {
    if (this.rendering.has(node)) throw node.problem("this template refers to itself. Write the value out.");
    this.rendering.add(node);
    const rendered = renderField(node, this);
    this.rendering.delete(node);
    return rendered;
  }

  field(path: readonly string[], at: Location): YamlNode | undefined {
    const [root, field, label] = path;
    if (root !== "Release") return this.helmfile.environment.field(path, at);
    if (field === "Labels" && path.length === 3) return this.declaredLabel(label);
    const key = RELEASE_FIELDS.get(field);
    return key && path.length === 2 ? YamlNode.from(this.setting(key).text()) : undefined;
  }

  variable(name: string, at: Location): string | undefined {
    return this.helmfile.environment.variable(name, at);
  }

  private declaredLabel(label: string): YamlNode | undefined {
    const common = this.helmfile.settings.get("commonLabels");
    const value = common.map().get(label) ?? this.spec.get("labels").map().get(label);
    return value && this.render(value);
  }

  private literal(key: string): string {
    return literalText(this.setting(key), `"${key}"`);
  }

  private meetsCondition(): boolean {
    const condition = this.setting("conditionTemplate").or(this.spec.get("condition"));
    const text = condition.text().trim();
    if (/^(true|false|)$/i.test(text)) return text.toLowerCase() !== "false";

    const { environment } = this.helmfile;
    const path = text.split(".");
    if (path[path.length - 1] !== "enabled") {
      throw condition.problem(`the condition "${text}" must end in ".enabled", as in "${text}.enabled".`);
    }
    const enabled = environment.value(path);
    if (!enabled && !environment.value(path.slice(0, -1))?.isMap) {
      throw condition.problem(
        `the condition "${text}" is not set in the environment "${environment.invocation.environmentName}". ` +
          'Set it there, or pass it in "stateValues".',
      );
    }
    if (!enabled || enabled.isNull) return false;
    if (typeof enabled.plain() !== "boolean") {
      throw condition.problem(`the condition "${text}" is not a boolean that synth knows. Set it to true or false.`);
    }
    return enabled.content === true;
  }
}

function literalText(node: YamlNode, what: string): string {
  const text = node.text().trim();
  if (Token.isUnresolved(text)) {
    throw node.problem(
      `${what} holds a token, but synth must know it to choose and name the resources. Use a literal.`,
    );
  }
  return text;
}

function inherit(release: YamlNode, settings: YamlNode): YamlNode {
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
    return templates.length === 0 ? node : mergeSettings([...templates, node]);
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
