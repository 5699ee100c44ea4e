import { TerraformResource, TerraformStack } from "cdktf";

type Blocks = Record<string, Record<string, unknown>>;

/** The addresses along a chain of references that leads from `resource` back to it, if there is one. */
export function findCycle(resource: TerraformResource): string[] | undefined {
  const { resource: resources = {}, data = {}, locals = {}, module = {} } = TerraformStack.of(resource).toTerraform();
  const dataSources = Object.entries(data as Blocks).map(([type, named]) => [`data.${type}`, named]);
  const groups: Blocks = { ...resources, ...Object.fromEntries(dataSources), local: locals, module };
  const bodies = new Map(
    Object.entries(groups).flatMap(([type, named]) =>
      Object.entries(named).map(([name, body]) => [`${type}.${name}`, body]),
    ),
  );

  const start = `${resource.terraformResourceType}.${resource.friendlyUniqueId}`;
  const routes = new Map<string, string[]>([[start, [start]]]);
  for (const [address, route] of routes) {
    for (const next of JSON.stringify(bodies.get(address))?.match(/(?:data\.)?\w+\.[\w-]+/g) ?? []) {
      if (next === start) return route;
      if (bodies.has(next) && !routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return undefined;
}
