import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { IConstruct } from "constructs";
import { decode } from "whatwg-encoding";
import { requireLiteral } from "./validation";

/** Resolves a prop that names a file to read at synth. As with an asset, a relative path starts at cdktf.json. */
export function projectPath(scope: IConstruct, prop: string, path: string): string {
  requireLiteral(scope, prop, path, "it is read at synth");
  const projectFile: string | undefined = scope.node.tryGetContext("cdktfJsonPath");
  return resolve(projectFile ? dirname(projectFile) : "", path);
}

/**
 * Reads UTF-8, or UTF-16 with a byte order mark, and drops the mark. Every line end becomes "\n".
 *
 * @param refuse throws. Its argument continues a sentence about the file: "is larger than …".
 */
export function readTextFile(file: string, maxBytes: number, refuse: (problem: string) => never): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) refuse("does not exist. Give its path, absolute or relative to cdktf.json.");
  if (!stats.isFile()) refuse("is a folder. Name a file inside it.");
  if (stats.size > maxBytes) refuse(`has ${stats.size} bytes, and the limit is ${maxBytes}. Use a smaller file.`);

  const bytes = readFileSync(file);
  const text = decode(bytes, "UTF-8");
  // Another encoding leaves NULs, or U+FFFD in the place of each byte that could not be read.
  if (text.includes("\0") || (text.includes("\uFFFD") && !isUtf8(bytes))) {
    refuse("is neither UTF-8, nor UTF-16 with a byte order mark. Save it as UTF-8.");
  }
  return text.replace(/\r\n?/g, "\n");
}
