import { ITerraformDependable } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "../terraform/errors";
import { requireLiteral } from "../terraform/validation";

/** A registry that serves copies of a public registry's images. Depend on it before pulling from it. */
export interface IImageMirror extends ITerraformDependable {
  /** The registry that is mirrored, such as `quay.io`. */
  readonly upstreamRegistry: string;

  /**
   * Prepares the mirror for one repository, and returns the address to pull it from, without a tag.
   *
   * @param upstreamPath the repository's path in the upstream registry, such as `jetstack/cert-manager-webhook`
   */
  mirrorRepository(upstreamPath: string): string;
}

/** Points an image, with or without its tag or digest, at the mirror of its registry. With no such mirror it is unchanged. */
export function mirrorImage(scope: IConstruct, image: string, mirrors: IImageMirror[] = []): string {
  const [, registry, path, version] = /^([^/]+)\/([^:@]+)(.*)$/.exec(image) ?? [];
  const matching = mirrors.filter((mirror) => mirror.upstreamRegistry === registry);
  if (matching.length > 1) fail(scope, `imageMirrors has ${matching.length} mirrors of "${registry}". Keep one.`);
  if (matching.length === 0) return image;
  requireLiteral(
    scope,
    `the path of an image in "${registry}"`,
    path,
    "only the tag of a mirrored image may be a token",
  );
  return matching[0].mirrorRepository(path) + version;
}
