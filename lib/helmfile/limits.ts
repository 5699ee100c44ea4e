/** What one release set may read. docs/helmfile.md states the same numbers. */
export const LIMITS = {
  fileBytes: 2 * 1024 * 1024,
  /** Maps and lists inside each other, and steps in a `set` name. */
  nesting: 100,
  /** Values in one YAML document once its aliases are expanded. */
  expandedValues: 500_000,
  /** Helmfiles that include each other through `helmfiles`. */
  includeDepth: 16,
  helmfiles: 2_000,
  /** Release templates that one release inherits, directly or not. */
  inheritedTemplates: 100,
  /** Helm's own bound on `[n]` in a `set` name. */
  listIndex: 65_536,
} as const;
