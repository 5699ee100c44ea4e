import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "../terraform/errors";
import { IImageMirror } from "./image-mirror";

/** Points an image, with or without its tag or digest, at the mirror of its registry. With no such mirror it is unchanged. */
export function mirrored(scope: IConstruct, image: string, mirrors: IImageMirror[] = []): string {
  const [, registry, path, version] = /^([^/]+)\/([^:@]+)(.*)$/.exec(image) ?? [];
  const matching = mirrors.filter((mirror) => mirror.upstreamRegistry === registry);
  if (matching.length > 1) fail(scope, `imageMirrors has ${matching.length} mirrors of "${registry}". Keep one.`);
  if (matching.length === 0) return image;
  if (Token.isUnresolved(path)) {
    fail(
      scope,
      `the path of an image in "${registry}" is a token, so it cannot be mirrored. Write the path out; the tag may stay a token.`,
    );
  }
  return matching[0].mirrorRepository(path) + version;
}
