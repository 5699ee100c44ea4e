import { TerraformOutput } from "cdktf";
import { Construct } from "constructs";
import { mergeEntries } from "../../../lib/auth/config-map/entry-list";
import { readModuleYaml } from "../../../lib/auth/config-map/module-yaml";
import { hcl, local } from "../../../lib/terraform/expression";

/** Outputs what Terraform reads from module YAML. With no provider, one apply can try a hundred inputs. */
export function outputList(parent: Construct, name: string, items: (scope: Construct) => unknown[]): void {
  const scope = new Construct(parent, name);
  const yaml = readModuleYaml(scope, local(scope, "Items", items(scope)));
  const { forChart, problems } = mergeEntries(scope, {
    checked: hcl`[]`,
    unchecked: yaml.mappings,
    accounts: yaml.accounts,
    revoked: hcl`[]`,
    hasUnchecked: () => true,
  });
  const value = hcl`merge(${forChart}, { problems = concat(${yaml.problems}, ${problems}) })`;
  new TerraformOutput(scope, "Read", { value: hcl`jsonencode(${value})` }).overrideLogicalId(name);
}
