import { TerraformElement, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { verbatim } from "./text";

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

/** The child of `scope` with this id, made on first use. */
export function singleton<T extends IConstruct>(
  scope: Construct,
  id: string,
  make: (scope: Construct, id: string) => T,
): T {
  return (scope.node.tryFindChild(id) as T | undefined) ?? make(scope, id);
}

/** Like `singleton`, for the whole stack. */
export function stackSingleton<T extends IConstruct>(
  scope: IConstruct,
  id: string,
  make: (scope: Construct, id: string) => T,
): T {
  return singleton(TerraformStack.of(scope), id, make);
}
