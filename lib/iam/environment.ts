import { DataAwsCallerIdentity } from "@cdktf/provider-aws/lib/data-aws-caller-identity";
import { DataAwsPartition } from "@cdktf/provider-aws/lib/data-aws-partition";
import { DataAwsRegion } from "@cdktf/provider-aws/lib/data-aws-region";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { hcl } from "../terraform/expression";
import { DependencyOptions } from "../terraform/ordering";
import { singleton, stackSingleton } from "../terraform/registry";

/** Options for a construct that creates or reads AWS resources. */
export interface AwsOptions extends DependencyOptions {
  /**
   * The provider that decides the account, the region and the identity.
   *
   * @default - the stack's default AWS provider
   */
  readonly awsProvider?: AwsProvider;
}

/** An ARN without the parts that the provider decides. */
export interface ArnParts {
  readonly service: string;
  /** Such as `repository/images`. */
  readonly resource: string;
  /** Defaults to the provider's account. AWS's managed policies have `aws`. */
  readonly account?: string;
}

/** The parts of an ARN that the provider decides. */
export type Place = Pick<AwsEnvironment, "partition" | "region" | "accountId">;

export function formatArn(place: Place, parts: ArnParts): string {
  const region = parts.service === "iam" ? "" : place.region;
  return `arn:${place.partition}:${parts.service}:${region}:${parts.account ?? place.accountId}:${parts.resource}`;
}

/** The stack's AWS provider with this alias, or its default one. */
export function findAwsProvider(stack: TerraformStack, alias?: string): AwsProvider | undefined {
  return stack
    .allProviders()
    .find((found): found is AwsProvider => found instanceof AwsProvider && found.alias === alias);
}

/** Where an AWS provider deploys to. Each data source is made when first asked for, once for a stack. */
export class AwsEnvironment extends Construct {
  public static of(scope: IConstruct, provider?: AwsProvider): AwsEnvironment {
    const id = provider?.alias ? `EksKitAws-${provider.alias}` : "EksKitAws";
    return stackSingleton(scope, id, (stack) => new AwsEnvironment(stack, id, provider));
  }

  private constructor(
    scope: Construct,
    id: string,
    private readonly provider?: AwsProvider,
  ) {
    super(scope, id);
  }

  public get partition(): string {
    return this.partitionData.partition;
  }

  public get dnsSuffix(): string {
    return this.partitionData.dnsSuffix;
  }

  public get region(): string {
    const data = singleton(this, "Region", (scope, id) => new DataAwsRegion(scope, id, { provider: this.provider }));
    // Provider 5 has only `name`, which provider 6 deprecates for `region`.
    return hcl`try(lookup(${data.fqn}, "region"), lookup(${data.fqn}, "name"))`;
  }

  public get accountId(): string {
    return this.caller.accountId;
  }

  /** Who the provider is: a user, or a session of a role. */
  public get callerArn(): string {
    return this.caller.arn;
  }

  public arn(parts: ArnParts): string {
    return formatArn(this, parts);
  }

  private get caller(): DataAwsCallerIdentity {
    return singleton(this, "Caller", (scope, id) => new DataAwsCallerIdentity(scope, id, { provider: this.provider }));
  }

  private get partitionData(): DataAwsPartition {
    return singleton(this, "Partition", (scope, id) => new DataAwsPartition(scope, id, { provider: this.provider }));
  }
}
