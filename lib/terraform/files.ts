import { dirname, resolve } from "node:path";
import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "./errors";

/** Resolves a prop that names a file to read at synth. As with an asset, a relative path starts at cdktf.json. */
export function projectPath(scope: IConstruct, prop: string, path: string): string {
  if (Token.isUnresolved(path)) fail(scope, `${prop} is a token, but it is read at synth. Write the path out.`);
  const projectFile: string | undefined = scope.node.tryGetContext("cdktfJsonPath");
  return resolve(projectFile ? dirname(projectFile) : "", path);
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, and drops the mark. Anything else gives `undefined`. */
export function decodeText(bytes: Buffer): string | undefined {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    // UTF-16 without its mark can pass for UTF-8 that is full of NULs.
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

export const NOT_UNICODE = "is neither UTF-8, nor UTF-16 with a byte order mark. Save it as UTF-8.";
