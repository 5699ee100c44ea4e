import * as fs from "node:fs";
import * as path from "node:path";
import { OCI_HOSTS } from "../oci-registry";
import { Json } from "../support/http";

export interface Overrides {
  readonly stateFile: string;
  /** Takes the place of every chart repository on the internet, but for the OCI registry's hosts. */
  readonly helmRepositoryUrl: string;
  /** @default - the version that the stack asks for */
  readonly awsProviderVersion?: string;
}

export function readConfiguration(stackFolder: string): Json {
  return JSON.parse(fs.readFileSync(path.join(stackFolder, "cdk.tf.json"), "utf8"));
}

/** Points a synthesized stack at the sandbox with a Terraform override file beside it. */
export function writeOverrides(stackFolder: string, overrides: Overrides): void {
  const configuration = readConfiguration(stackFolder);
  const terraform: Json = { backend: { local: { path: overrides.stateFile } } };

  const aws = configuration.terraform?.required_providers?.aws;
  if (aws !== undefined && overrides.awsProviderVersion !== undefined) {
    terraform.required_providers = { aws: { ...aws, version: overrides.awsProviderVersion } };
  }

  const releases = Object.entries<Json>(configuration.resource?.helm_release ?? {})
    .filter(([, release]) => /^(https|oci):\/\//.test(release.repository ?? ""))
    .filter(([, release]) => !Object.values(OCI_HOSTS).includes(release.repository.split("/")[2]))
    .map(([name]) => [name, { repository: overrides.helmRepositoryUrl }]);
  const resource = releases.length > 0 ? { helm_release: Object.fromEntries(releases) } : undefined;

  const file = path.join(stackFolder, "sandbox_override.tf.json");
  fs.writeFileSync(file, JSON.stringify({ terraform, resource }, undefined, 2));
}
