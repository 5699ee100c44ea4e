import { TerraformElement } from "cdktf";
import { Construct } from "constructs";
import { verbatim } from "./escaping";

/** A top-level block that CDKTF has no class for. */
export class Block extends TerraformElement {
  /** @param render gives the JSON, from the name that the block should have */
  constructor(
    scope: Construct,
    id: string,
    private readonly render: (name: string) => Record<string, unknown>,
  ) {
    super(scope, id);
  }

  public toTerraform(): Record<string, unknown> {
    return this.render(this.friendlyUniqueId);
  }
}

/** Makes Terraform print a warning unless the condition holds. */
export function warnUnless(scope: Construct, id: string, condition: string, message: string): void {
  const assertion = { condition, error_message: verbatim(`${scope.node.path}: ${message}`) };
  new Block(scope, id, (name) => ({ check: { [name]: { assert: [assertion] } } }));
}

/** Makes Terraform forget the resource that had this path, if the state has it, without destroying it. */
export function forget(scope: Construct, id: string, resourceType: string): void {
  new Block(scope, id, (name) => ({ removed: [{ from: `${resourceType}.${name}`, lifecycle: { destroy: false } }] }));
}
