import { TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { fail } from "./errors";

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

const holdersByRealm = new WeakMap<IConstruct, Map<string, IConstruct>>();

/**
 * Refuses a second construct that declares the same thing, since the two would fight at apply.
 *
 * @param realm within what it must be unique, such as a connection
 * @param thing how a message names it
 */
export function claim(scope: IConstruct, realm: IConstruct, thing: string, fix: string): void {
  const holders = holdersByRealm.get(realm) ?? new Map<string, IConstruct>();
  holdersByRealm.set(realm, holders);
  const holder = holders.get(thing);
  if (holder) fail(scope, `${thing} is already declared by ${holder.node.path}. ${fix}`);
  holders.set(thing, scope);
}
