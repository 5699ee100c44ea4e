import * as fs from "node:fs";
import * as path from "node:path";
import { Json } from "../support/http";

export interface Overrides {
  readonly backend: Json;
  /** For a release of a chart on the internet, the attributes that point it at a stand-in, if it should have one. */
  readonly standInFor: (release: Json) => Json | undefined;
  /** By the provider's name. Any other has the version that the stack asks for. */
  readonly providerVersions?: Record<string, string | undefined>;
}

export function readConfiguration(stackFolder: string): Json {
  return JSON.parse(fs.readFileSync(path.join(stackFolder, "cdk.tf.json"), "utf8"));
}

/** Points a synthesized stack at the sandbox with a Terraform override file beside it. */
export function writeOverrides(stackFolder: string, overrides: Overrides): void {
  const configuration = readConfiguration(stackFolder);
  const terraform: Json = { backend: overrides.backend };

  for (const [name, version] of Object.entries(overrides.providerVersions ?? {})) {
    const required = configuration.terraform?.required_providers?.[name];
    if (required && version)
      terraform.required_providers = { ...terraform.required_providers, [name]: { ...required, version } };
  }

  const redirect = (blocks: Json, type: string): Json => {
    const remote = Object.entries<Json>(blocks?.[type] ?? {})
      .filter(([, { repository, chart }]) => /^(https|oci):\/\//.test(repository ?? chart))
      .map(([name, release]) => [name, overrides.standInFor(release)])
      .filter(([, attributes]) => attributes !== undefined);
    return remote.length > 0 ? { [type]: Object.fromEntries(remote) } : undefined;
  };
  const [resource, data] = [
    redirect(configuration.resource, "helm_release"),
    redirect(configuration.data, "helm_template"),
  ];

  const file = path.join(stackFolder, "sandbox_override.tf.json");
  fs.writeFileSync(file, JSON.stringify({ terraform, resource, data }, undefined, 2));
}
