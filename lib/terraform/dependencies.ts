import { dependable, ITerraformDependable, TerraformResource } from "cdktf";

/** Adds to the `depends_on` of a resource that is already declared. A resource never waits for itself. */
export function addDependencies(resource: TerraformResource, dependencies: ITerraformDependable[] = []): void {
  const others = dependencies.filter(({ fqn }) => fqn !== resource.fqn);
  resource.dependsOn = [...(resource.dependsOn ?? []), ...others.map(dependable)];
}
