import { LimitError } from "./error";

/** What one rendering may use. docs/helmfile-templates.md states the same numbers. */
const TEMPLATE_LIMITS = {
  /** The output, and any one string. */
  bytes: 4 * 1024 * 1024,
  /** An action, a call or a turn of a loop is a step. Long strings and lists count for more. */
  steps: 5_000_000,
  /** Calls, blocks, parentheses and values inside each other. */
  depth: 400,
} as const;

// Rendering is synchronous, so one meter serves every function without being handed to it.
let stepsLeft = Infinity;
let depth = 0;

/** Runs one rendering. A rendering inside it shares its steps. */
export function withBudget<T>(work: () => T): T {
  if (stepsLeft !== Infinity) return nested(work);
  stepsLeft = TEMPLATE_LIMITS.steps;
  try {
    return work();
  } finally {
    stepsLeft = Infinity;
  }
}

export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) {
    throw new LimitError(
      `the template takes more than ${TEMPLATE_LIMITS.steps} steps. Shorten its loops, or split the file.`,
    );
  }
}

/** Pays for a string before it is built. */
export function reserveBytes(length: number): void {
  checkSize(length);
  spend(length / 16);
}

export function checkSize(length: number): void {
  if (length > TEMPLATE_LIMITS.bytes) {
    throw new LimitError(`the template makes more than ${TEMPLATE_LIMITS.bytes} bytes of text. Split the file.`);
  }
}

/** Runs `work` one level deeper. */
export function nested<T>(work: () => T): T {
  if (depth >= TEMPLATE_LIMITS.depth) {
    throw new LimitError(
      `the template nests more than ${TEMPLATE_LIMITS.depth} levels deep. ` +
        "Look for a template that calls itself without end, or a map that holds itself.",
    );
  }
  spend(1);
  depth++;
  try {
    return work();
  } finally {
    depth--;
  }
}

/** `parts.join(separator)`, within the limits. */
export function joinBytes(parts: readonly string[], separator = ""): string {
  reserveBytes(parts.reduce((sum, part) => sum + part.length + separator.length, 0) - separator.length);
  return parts.join(separator);
}
