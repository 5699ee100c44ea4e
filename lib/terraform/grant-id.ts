import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "./errors";

/** The construct id for a grant. The id that the user gave can also go into the name of a binding. */
export function grantId(scope: IConstruct, kind: string, id: string): string {
  if (Token.isUnresolved(id)) fail(scope, `the id of grant${kind} is a token. Pass a fixed id first.`);
  if (typeof id !== "string" || !/^[\w.-]{1,100}$/.test(id)) {
    fail(scope, `the id ${JSON.stringify(id)} of grant${kind} is not valid. Use up to 100 letters, digits and _.-.`);
  }
  if (scope.node.tryFindChild(`${kind}-${id}`)) fail(scope, `grant${kind} already has the id "${id}". Choose another.`);
  return `${kind}-${id}`;
}
