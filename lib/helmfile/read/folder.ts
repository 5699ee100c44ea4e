import { basename, join } from "node:path";
import { attempt, HelmfileProblem } from "../problem";
import { expand, isDirectory, readText } from "../yaml/files";

const LISTS_RELEASES = /^(?:releases|helmfiles):(?:\s*#.*$)*\s*[-[{]/m;
const FILE_NAME = /(?<![\w./*?-])[\w./*?-]+/g;

/**
 * The helmfiles that a file or a folder stands for.
 *
 * A folder is a list of helmfiles, like helmfile.d, unless it is a project: a helmfile.yaml with the files that it uses.
 */
export function helmfilesAt(path: string, warn: (warning: HelmfileProblem) => void): string[] {
  if (!isDirectory(path)) return [path];
  const files = expand("*.{yaml,yml}{,.gotmpl}", path);
  const main = ["helmfile.yaml", "helmfile.yaml.gotmpl"]
    .map((name) => join(path, name))
    .find((file) => files.includes(file));
  if (!main) return files;

  const names = new Set(
    readText(main)
      .replace(/(?:^|\s)#.*/g, "")
      .match(FILE_NAME),
  );
  const used = new Set(
    [...names].filter((name) => /^(?:\.\/)?[^/]*\.y[^/]*$/.test(name)).flatMap((name) => expand(name, path)),
  );
  const others = files.filter((file) => file !== main && !used.has(file));
  const helmfiles = others.filter((file) => attempt(() => LISTS_RELEASES.test(readText(file))) === true);
  const isProject = helmfiles.length < files.length - 1 && !/\.d$/i.test(path);
  if (!isProject) return [main, ...helmfiles].sort();

  for (const file of helmfiles) {
    warn(
      new HelmfileProblem(
        { file },
        `this file is not read, since its folder is the project of ${basename(main)}. List it there, in "helmfiles".`,
      ),
    );
  }
  return [main];
}
