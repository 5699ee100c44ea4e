import { TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "./errors";

/** Refuses a cdktn stack in the CDKTF package, and the reverse. The mix would crash later, with no hint of the cause. */
export function checkFramework(scope: IConstruct): void {
  const [own, used] = [TerraformStack, TerraformStack.of(scope).constructor].map(frameworkOf);
  if (!own || !used || own === used) return;
  fail(
    scope,
    `this stack is from ${used}, and ${own}-eks-kit works only with ${own}. ` +
      `Install ${used}-eks-kit in its place, and import from that. A deployed stack then plans no change.`,
  );
}

/** jsii marks each class with its package and its name. */
function frameworkOf(stackClass: object | null): string | undefined {
  if (stackClass === null) return undefined;
  const name: string = Reflect.get(stackClass, Symbol.for("jsii.rtti"))?.fqn ?? "";
  return /^(cdkt[fn])\.TerraformStack$/.exec(name)?.[1] ?? frameworkOf(Object.getPrototypeOf(stackClass));
}
