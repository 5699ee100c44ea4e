import { isPlainMap } from "../terraform/escaping";

/** Merges as Helm does: maps key by key, while lists, scalars and tokens replace. Later layers win. */
export function mergeValues(...layers: (Record<string, unknown> | undefined)[]): Record<string, unknown> {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const below = merged.get(key);
    if (value !== undefined)
      merged.set(key, isPlainMap(below) && isPlainMap(value) ? mergeValues(below, value) : value);
  }
  return Object.fromEntries(merged);
}
