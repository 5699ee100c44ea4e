import { ClusterOptions } from "../cluster/connection-base";

export interface HelmfileReleaseSetProps extends ClusterOptions {
  /** The helmfile, or a folder such as helmfile.d, absolute or relative to cdktf.json. It is read at synth. */
  readonly file: string;

  /**
   * Which releases to install, as helmfile's `--selector`: `["tier=web,name!=old", "name=db"]`.
   *
   * Unlike with helmfile, a release that stops being selected is uninstalled. See `unmanagedReleases`.
   *
   * @default - all of them
   */
  readonly selectors?: string[];

  /**
   * As helmfile's `--environment`.
   *
   * @default "default"
   */
  readonly environment?: string;

  /**
   * Puts every release into this namespace, as helmfile's `--namespace`.
   *
   * @default - each release's own, or "default" when it has none
   */
  readonly namespace?: string;

  /**
   * Also installs what the selected releases need, and what those need.
   *
   * @default false - a need that is not selected is a warning
   */
  readonly includeNeeds?: boolean;

  /**
   * Upgrades in place the releases that helmfile or Helm installed earlier.
   *
   * @default false - a working release of the same name fails the apply
   */
  readonly adoptExisting?: boolean;

  /**
   * Releases, as `namespace/name`, to leave alone: they are not installed, and if Terraform has
   * installed one, it forgets the release without uninstalling it.
   *
   * @default - none
   */
  readonly unmanagedReleases?: string[];

  /**
   * Variables for the templates' `env` and `requiredEnv`. Pass a secret as a token, to keep it out of the stack's JSON.
   *
   * @default - only the variables of the process that synthesizes
   */
  readonly env?: Record<string, string>;

  /**
   * Laid over the environment's values in every helmfile, as `--state-values-set` does. It may hold tokens.
   *
   * @default - none
   */
  readonly stateValues?: Record<string, unknown>;

  /**
   * Laid over all other values of a release, by its `name` or its `namespace/name`. It may hold tokens.
   *
   * @default - none
   */
  readonly releaseValues?: Record<string, Record<string, unknown>>;

  /**
   * Renders helmfiles whose names do not end in ".gotmpl", as helmfile 0 does and helmfile 1 does not.
   *
   * @default - only those that hold a template which helmfile 1 could not use
   */
  readonly renderYaml?: boolean;
}
