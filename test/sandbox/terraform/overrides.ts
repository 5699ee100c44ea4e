import * as fs from "node:fs";
import * as path from "node:path";
import { OCI_HOSTS } from "../oci-registry";
import { Json } from "../support/http";

export interface Overrides {
  readonly stateFile: string;
  /** Takes the place of every chart repository on the internet, but for the OCI registry's hosts. */
  readonly helmRepositoryUrl: string;
  /** By the provider's name. Any other has the version that the stack asks for. */
  readonly providerVersions?: Record<string, string | undefined>;
}

export function readConfiguration(stackFolder: string): Json {
  return JSON.parse(fs.readFileSync(path.join(stackFolder, "cdk.tf.json"), "utf8"));
}

/** Points a synthesized stack at the sandbox with a Terraform override file beside it. */
export function writeOverrides(stackFolder: string, overrides: Overrides): void {
  const configuration = readConfiguration(stackFolder);
  const terraform: Json = { backend: { local: { path: overrides.stateFile } } };

  for (const [name, version] of Object.entries(overrides.providerVersions ?? {})) {
    const required = configuration.terraform?.required_providers?.[name];
    if (required && version)
      terraform.required_providers = { ...terraform.required_providers, [name]: { ...required, version } };
  }

  const redirect = (blocks: Json, type: string): Json => {
    const remote = Object.entries<Json>(blocks?.[type] ?? {})
      .filter(([, chart]) => /^(https|oci):\/\//.test(chart.repository ?? ""))
      .filter(([, chart]) => !Object.values(OCI_HOSTS).includes(chart.repository.split("/")[2]))
      .map(([name]) => [name, { repository: overrides.helmRepositoryUrl }]);
    return remote.length > 0 ? { [type]: Object.fromEntries(remote) } : undefined;
  };
  const [resource, data] = [
    redirect(configuration.resource, "helm_release"),
    redirect(configuration.data, "helm_template"),
  ];

  const file = path.join(stackFolder, "sandbox_override.tf.json");
  fs.writeFileSync(file, JSON.stringify({ terraform, resource, data }, undefined, 2));
}
