import * as fs from "node:fs";
import * as path from "node:path";

export const REPOSITORY_ROOT = path.resolve(__dirname, "../../..");

/**
 * A file or folder of other projects' schemas, which are kept beside the repository and never in
 * it. `undefined` where they are absent, as in a fresh clone.
 */
export function upstreamPath(...segments: string[]): string | undefined {
  const found = path.join(REPOSITORY_ROOT, "../shared/upstream", ...segments);
  return fs.existsSync(found) ? found : undefined;
}
