import { ITerraformDependable } from "cdktf";

/** What every construct of this library takes. */
export interface DependencyOptions {
  /**
   * What must be ready before this is created, and is destroyed only after it.
   *
   * @default - only what the props refer to
   */
  readonly dependsOn?: ITerraformDependable[];
}
