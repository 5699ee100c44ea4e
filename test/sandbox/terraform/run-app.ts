import * as path from "node:path";
import { REPOSITORY_ROOT } from "../support/paths";
import { Process } from "../support/processes";

/** Runs a CDKTF app, given by its path in the repository, so that it synthesizes into `outdir`. */
export async function runApp(
  file: string,
  outdir: string,
  env: Record<string, string>,
  node = process.execPath,
): Promise<void> {
  const args = ["--import", "tsx", path.resolve(REPOSITORY_ROOT, file)];
  const options = { cwd: REPOSITORY_ROOT, env: { CDKTF_OUTDIR: outdir, ...env } };
  const { exitCode, output } = await new Process(node, args, options).result;
  if (exitCode !== 0) throw new Error(`${file} did not synthesize:\n${output}`);
}
