import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { HelmfilePlan, PlannedRelease, PlanOptions, planReleases } from "../../lib/helmfile/plan/plan";

export type Files = Record<string, string | Buffer>;
export type Options = Partial<PlanOptions> & { readonly process?: Record<string, string> };

/** The keys of a release that any test can use, for a flow map: `{ name: web, ${CHART} }`. */
export const CHART = 'chart: "oci://registry.example/charts/app:1.0.0"';

const root = mkdtempSync(join(tmpdir(), "helmfile-"));
afterAll(() => rmSync(root, { recursive: true }));

/** Writes the files into a new folder, and returns the path of the first. A string is a lone helmfile.yaml. */
export function write(files: Files | string): string {
  const folder = mkdtempSync(join(root, "project-"));
  const entries = Object.entries(typeof files === "string" ? { "helmfile.yaml": files } : files);
  for (const [name, content] of entries) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return join(folder, entries[0][0]);
}

export function plan(files: Files | string, options: Options = {}): HelmfilePlan {
  return planReleases({ file: write(files), ...options }, options.process ?? {});
}

export function names(files: Files | string, options?: Options): string[] {
  return plan(files, options)
    .stages.flat()
    .map(({ name }) => name);
}

export function onlyRelease(files: Files | string, options?: Options): PlannedRelease {
  const releases = plan(files, options).stages.flat();
  expect(releases).toHaveLength(1);
  return releases[0];
}

/** A helmfile with the release "web". Its further keys, given without indentation, start on line 4. */
export function web(keys = ""): string {
  return `releases:\n  - name: web\n    ${CHART}\n${keys.replace(/^/gm, "    ")}\n`;
}
