import { Annotations } from "cdktf";
import { Construct, IConstruct } from "constructs";

/** Bad input, found by a plain function that does not know which construct it serves. */
export class InputError extends Error {}

/** Stops the synth with a message that names the construct. Say the value and the fix too. */
export function fail(scope: IConstruct, message: string): never {
  throw new InputError(`${pathOf(scope)}: ${message}`);
}

/** Makes the synth print a warning that names the construct. */
export function warn(scope: IConstruct, message: string): void {
  Annotations.of(authorOf(scope)).addWarning(message);
}

/** Like `fail`, for a problem that is known only once the whole app is built. */
export function addSynthCheck(scope: IConstruct, findProblem: () => string | undefined): void {
  authorOf(scope).node.addValidation({ validate: () => [findProblem() ?? []].flat() });
}

/** Runs plain functions for a construct, and puts its path before any `InputError` that they throw. */
export function withConstructPath<T>(scope: IConstruct, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) fail(scope, error.message);
    throw error;
  }
}

/** The path for a message about `construct`. It names a construct that the user wrote. */
export function pathOf(construct: IConstruct): string {
  return authorOf(construct).node.path;
}

/**
 * Returns `id`. Messages about the child of `scope` with that id, or about its children, then name `author` instead.
 */
export function partId(scope: Construct, id: string, author: IConstruct = scope): string {
  (partsOf(scope) ?? new Parts(scope, PARTS_ID)).authors.set(id, author);
  return id;
}

const PARTS_ID = "EksKitParts";

class Parts extends Construct {
  public readonly authors = new Map<string, IConstruct>();
}

function partsOf(scope: IConstruct | undefined): Parts | undefined {
  return scope?.node.tryFindChild(PARTS_ID) as Parts | undefined;
}

function authorOf(construct: IConstruct): IConstruct {
  for (const { node } of construct.node.scopes) {
    const author = partsOf(node.scope)?.authors.get(node.id);
    if (author) return authorOf(author);
  }
  return construct;
}
