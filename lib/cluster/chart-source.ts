/** Where a Helm chart comes from: a repository, or a local folder. On an add-on, each field overrides a pinned default. */
export interface ChartSource {
  /**
   * The URL of a chart repository or OCI registry, without the chart's name.
   *
   * @default - the add-on's own; otherwise `name` is a whole URL, or `path` is set
   */
  readonly repository?: string;

  /**
   * The chart's name in the repository.
   *
   * @default - the add-on's own
   */
  readonly name?: string;

  /**
   * An exact version. The Helm provider refuses a range.
   *
   * @default - the add-on's pinned version; otherwise the newest, at each plan
   */
  readonly version?: string;

  /**
   * A local chart's folder, absolute or relative to cdktf.json. It is copied into the stack.
   *
   * @default - the chart comes from a repository
   */
  readonly path?: string;
}
