import {
  TerraformElement,
  TerraformLocal,
  TerraformOutput,
  TerraformProvider,
  TerraformRemoteState,
  TerraformStack,
} from "cdktf";

/** One top-level block of a stack's JSON. */
export interface Block {
  readonly kind: "provider" | "resource" | "data" | "module" | "local" | "output";
  /** The provider's name or the resource's type; empty for the other kinds. */
  readonly type: string;
  readonly body: unknown;
  /** Its construct's path. A block that only an override makes has the stack's path and its address. */
  readonly path: string;
}

/** One value inside a block. */
export interface Attribute {
  /** The keys that lead to it, without list positions. */
  readonly keys: readonly string[];
  readonly value: unknown;
}

export function blocksOf(stack: TerraformStack, configuration: Record<string, unknown>): Block[] {
  const paths = pathsByAddress(stack);
  const blocks: Block[] = [];
  const add = (kind: Block["kind"], type: string, address: string, body: unknown): void => {
    const recorded = member(member(member(body, "//"), "metadata"), "path") as string | undefined;
    blocks.push({ kind, type, body, path: recorded ?? paths.get(address) ?? `${stack.node.path}/${address}` });
  };

  for (const [type, bodies] of entries(configuration.provider)) {
    for (const body of [bodies].flat()) {
      add("provider", type, ["provider", type, member(body, "alias") ?? []].flat().join("."), body);
    }
  }
  for (const kind of ["resource", "data"] as const) {
    for (const [type, named] of entries(configuration[kind])) {
      const prefix = kind === "data" ? `data.${type}` : type;
      for (const [name, body] of entries(named)) add(kind, type, `${prefix}.${name}`, body);
    }
  }
  for (const [name, body] of entries(configuration.module)) add("module", "", `module.${name}`, body);
  for (const [name, body] of entries(configuration.locals)) add("local", "", `local.${name}`, body);
  for (const [name, body] of entries(configuration.output)) add("output", "", `output.${name}`, body);
  return blocks;
}

/** Every value in a block that is set, the block itself first. */
export function* attributesOf(value: unknown, keys: readonly string[] = []): Generator<Attribute> {
  if (Array.isArray(value)) {
    for (const item of value) yield* attributesOf(item, keys);
  } else if (value !== null && value !== undefined && value !== "") {
    yield { keys, value };
    for (const [key, item] of entries(value)) {
      if (key !== "//") yield* attributesOf(item, [...keys, key]);
    }
  }
}

export function member(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>)[key] : undefined;
}

/** CDKTF records the construct's path in resources, data sources and modules, but not in these. */
function pathsByAddress(stack: TerraformStack): Map<string, string> {
  const paths = new Map<string, string>();
  for (const element of stack.node.findAll().filter(TerraformElement.isTerraformElement)) {
    const { path } = element.node;
    if (TerraformProvider.isTerraformProvider(element)) paths.set(`provider.${element.fqn}`, path);
    else if (TerraformOutput.isTerraformOutput(element)) paths.set(`output.${element.friendlyUniqueId}`, path);
    else if (element instanceof TerraformRemoteState)
      paths.set(`data.terraform_remote_state.${element.friendlyUniqueId}`, path);
    else if (element instanceof TerraformLocal) paths.set(`local.${element.friendlyUniqueId}`, path);
  }
  return paths;
}

/** Terraform's JSON lets a list of objects stand wherever an object of blocks does. */
function entries(value: unknown): [string, unknown][] {
  if (Array.isArray(value)) return value.flatMap(entries);
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}
