import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { Resource, ResourceConfig } from "@cdktf/provider-null/lib/resource";
import { Construct } from "constructs";
import { stackSingleton } from "./blocks";

/** A `null_resource`. Its provider is aliased, so the stack is free to declare a default one. */
export function marker(scope: Construct, id: string, config: ResourceConfig = {}): Resource {
  const provider = stackSingleton(
    scope,
    "EksKitNullProvider",
    (stack, providerId) => new NullProvider(stack, providerId, { alias: "eks_kit" }),
  );
  return new Resource(scope, id, { ...config, provider });
}
