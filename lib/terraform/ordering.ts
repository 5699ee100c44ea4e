import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { Resource, ResourceConfig } from "@cdktf/provider-null/lib/resource";
import { dependable, ITerraformDependable, Lazy, TerraformLocal, TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { stackSingleton } from "./registry";

/** What every construct of this library takes. */
export interface DependencyOptions {
  /**
   * What must be ready before this is created, and is destroyed only after it.
   *
   * @default - only what the props refer to
   */
  readonly dependsOn?: ITerraformDependable[];
}

/** Adds to the `depends_on` of a resource that is already declared. A resource never waits for itself. */
export function addDependencies(resource: TerraformResource, dependencies: ITerraformDependable[] = []): void {
  const others = dependencies.filter(({ fqn }) => fqn !== resource.fqn);
  resource.dependsOn = [...(resource.dependsOn ?? []), ...others.map(dependable)];
}

/** A `null_resource`. Its provider is aliased, so the stack is free to declare a default one. */
export function marker(scope: Construct, id: string, config: ResourceConfig = {}): Resource {
  const provider = stackSingleton(
    scope,
    "EksKitNullProvider",
    (stack, providerId) => new NullProvider(stack, providerId, { alias: "eks_kit" }),
  );
  return new Resource(scope, id, { ...config, provider });
}

/**
 * The `fqn` of a construct that is ready once several resources are.
 *
 * @param attributes one attribute of each resource, such as its `id`
 */
export function readyAfter(scope: Construct, attributes: () => string[]): string {
  return new TerraformLocal(scope, "Ready", Lazy.anyValue({ produce: attributes })).fqn;
}
