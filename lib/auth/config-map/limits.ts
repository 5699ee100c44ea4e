/** Kubernetes caps a ConfigMap's data at 1 MiB. */
export const MAX_BYTES = 1024 * 1024;

/** About what fits in 1 MiB. Their claims also fit, in the 256 KiB that annotations may take. */
export const MAX_ENTRIES = 8000;

/** A dump of a full ConfigMap is longer than its data, by indentation and annotations. */
export const MAX_MODULE_YAML_LENGTH = 2 * MAX_BYTES;

export const TOO_LARGE = `aws-auth holds at most ${MAX_ENTRIES} entries and 1 MiB. Map shared roles in place of single people, or move to access entries with mode API.`;
