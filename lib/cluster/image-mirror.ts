import { ITerraformDependable } from "cdktf";

/** A registry that serves copies of a public registry's images. Depend on it before pulling from it. */
export interface IImageMirror extends ITerraformDependable {
  /** The registry that it mirrors, such as `quay.io`. */
  readonly upstreamRegistry: string;

  /**
   * Readies the mirror for one repository, and returns the address to pull it from, without a tag.
   *
   * @param upstreamPath the repository's path in the upstream registry, such as `jetstack/cert-manager-webhook`
   */
  mirrorRepository(upstreamPath: string): string;
}
