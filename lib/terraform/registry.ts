import { TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { fail, pathOf } from "./errors";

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

/** The constructs of one kind within a scope, by name: a connection's Helm releases, for example. */
export class Registry<T extends IConstruct> extends Construct {
  public static of<T extends IConstruct>(scope: IConstruct, kind: string): Registry<T> {
    return singleton(scope, `EksKitRegistry-${kind}`, (_, id) => new Registry<T>(scope, id));
  }

  private readonly byName = new Map<string, T>();

  /** In the order of their registration. */
  public get members(): T[] {
    return [...this.byName.values()];
  }

  /** Refuses a name that is taken, with the message that `conflict` gives for the earlier construct. */
  public add(member: T, name: string, conflict: (earlier: T) => string): void {
    const earlier = this.byName.get(name);
    if (earlier) fail(member, conflict(earlier));
    this.byName.set(name, member);
  }
}

/**
 * Refuses a second construct that declares the same thing, since the two would conflict at apply.
 *
 * @param within where the thing must be unique, such as a connection
 * @param thing how a message names it
 */
export function registerUnique(scope: IConstruct, within: IConstruct, thing: string, fix: string): void {
  Registry.of(within, "Unique").add(
    scope,
    thing,
    (earlier) => `${thing} is already declared by ${pathOf(earlier)}. ${fix}`,
  );
}
