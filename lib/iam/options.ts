import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { DependencyOptions } from "../terraform/options";

/** What every construct that calls AWS takes. */
export interface AwsOptions extends DependencyOptions {
  /**
   * The provider that decides the account, the region and the identity.
   *
   * @default - the stack's default AWS provider
   */
  readonly awsProvider?: AwsProvider;
}
