import { IConstruct } from "constructs";

/** Bad input, found by a plain function that does not know which construct it serves. */
export class InputError extends Error {}

/** Stops the synth with a message that names the construct. Say the value and the fix too. */
export function fail(scope: IConstruct, message: string): never {
  throw new InputError(`${scope.node.path}: ${message}`);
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
