import { AwsOptions } from "../iam/options";
import { EcrLifecycleRule } from "./lifecycle-rule";

export interface EcrRepositoryProps extends AwsOptions {
  /** The repository's name, such as `team/app`. Changing it makes a new, empty repository. */
  readonly name: string;

  /**
   * Refuses a push to a tag that exists, so that a tag always means the same image.
   *
   * @default true
   */
  readonly immutableTags?: boolean;

  /**
   * Scans each pushed image for known vulnerabilities.
   *
   * @default true
   */
  readonly scanOnPush?: boolean;

  /**
   * The ARN of the KMS key that encrypts the images. ECR cannot change it later.
   *
   * @default - keys that S3 manages; an adopted repository keeps its own
   */
  readonly kmsKeyArn?: string;

  /**
   * Which images expire.
   *
   * @default - none do; an adopted repository keeps its own rules
   */
  readonly lifecycleRules?: EcrLifecycleRule[];

  /**
   * Lets destroy delete the repository together with its images.
   *
   * @default false - destroy fails while the repository holds images
   */
  readonly forceDelete?: boolean;

  /**
   * Takes over a repository of this name, with its images, or creates it if there is none.
   * The name must be known at plan.
   *
   * @default false - a repository of this name fails the apply
   */
  readonly adoptExisting?: boolean;

  /**
   * AWS tags on the repository.
   *
   * @default - only the provider's default tags
   */
  readonly tags?: Record<string, string>;
}
