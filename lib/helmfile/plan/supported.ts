import { attempt, HelmfileProblem } from "../problem";
import { checkKeys, DEFAULTS_KEYS, HELMFILE_KEYS, RELEASE_KEYS } from "../read/keys";
import { YamlNode } from "../yaml/node";
import { DeclaredRelease } from "./declared-release";

export interface OptIns {
  readonly ignoreHooks?: boolean;
  readonly secretsFromCode?: boolean;
}

/** Refuses what the releases, or their helmfiles, ask for and Terraform cannot do. */
export function checkSupported(releases: readonly DeclaredRelease[], { ignoreHooks, secretsFromCode }: OptIns): void {
  const waived = ignoreHooks ? ["hooks"] : [];
  for (const { settings, environment } of new Set(releases.map(({ helmfile }) => helmfile))) {
    checkKeys(settings.without(waived), HELMFILE_KEYS);
    const defaults = settings.get("helmDefaults");
    checkKeys(
      defaults.without(["args", "syncArgs"].filter((key) => onlyChangesOutput(defaults.get(key)))),
      DEFAULTS_KEYS,
    );
    skippedHooks(settings, "this helmfile").forEach(environment.invocation.warn);
  }
  for (const { spec, id, helmfile } of releases) {
    checkKeys(spec.without(secretsFromCode ? [...waived, "secrets"] : waived), RELEASE_KEYS);
    skippedHooks(spec, id).forEach(helmfile.environment.invocation.warn);
  }
}

function onlyChangesOutput(helmArguments: YamlNode): boolean {
  return (
    helmArguments.isList &&
    helmArguments.list().every(({ content }) => content === "--debug" || content === "--hide-notes")
  );
}

function skippedHooks(owner: YamlNode, ownerName: string): HelmfileProblem[] {
  const hooks = owner.get("hooks");
  if (hooks.isZero) return [];
  return (hooks.isList ? hooks.list() : [hooks]).map((hook) => {
    // A hook that is skipped need not be readable. Its arguments may hold secrets.
    const command = attempt(() => hook.get("name").or(hook.get("command")).text());
    const name = typeof command === "string" && command ? ` "${command}"` : "";
    return hook.problem(`the hook${name} of ${ownerName} is not run, since "ignoreHooks" is set.`);
  });
}
