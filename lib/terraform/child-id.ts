import { IConstruct } from "constructs";
import { fail } from "./errors";
import { requireLiteral } from "./validation";

const GRANT_ID = /^[\w.-]{1,100}$/;

/** The construct id for what a method adds to `scope`, from the id that the user gave that method. */
export function childIdFor(scope: IConstruct, method: string, id: string, prefix = ""): string {
  requireLiteral(scope, `the id of ${method}`, id, "it names a resource");
  if (scope.node.tryFindChild(prefix + id)) fail(scope, `${method} already has the id "${id}". Choose another.`);
  return prefix + id;
}

/** The construct id for a grant. The user's id also goes into the name of a binding, so it has fewer characters. */
export function grantId(scope: IConstruct, kind: string, id: string): string {
  const childId = childIdFor(scope, `grant${kind}`, id, `${kind}-`);
  if (typeof id !== "string" || !GRANT_ID.test(id)) {
    fail(scope, `the id ${JSON.stringify(id)} of grant${kind} is not valid. Use up to 100 letters, digits and _.-.`);
  }
  return childId;
}
