/**
 * Which images expire, and when. Give at most one of `tagPrefixes`, `tagPatterns` and `untagged`,
 * and exactly one of `maxImageCount` and `maxImageAgeDays`.
 *
 * An image that one rule selects is never expired by a later rule.
 */
export interface EcrLifecycleRule {
  /**
   * Selects images that have a tag for each of these prefixes. For "either prefix", add a rule for each.
   *
   * @default - every image, unless `tagPatterns` or `untagged` is set
   */
  readonly tagPrefixes?: string[];

  /**
   * Selects images that have a tag for each of these patterns, which hold up to four `*`.
   *
   * @default - every image, unless `tagPrefixes` or `untagged` is set
   */
  readonly tagPatterns?: string[];

  /**
   * Selects images without a tag.
   *
   * @default false
   */
  readonly untagged?: boolean;

  /**
   * Keeps this many of the newest selected images.
   *
   * @default - `maxImageAgeDays` decides
   */
  readonly maxImageCount?: number;

  /**
   * Keeps selected images for this many days after their push.
   *
   * @default - `maxImageCount` decides
   */
  readonly maxImageAgeDays?: number;

  /**
   * Shown with the rule in the console.
   *
   * @default - none
   */
  readonly description?: string;
}
