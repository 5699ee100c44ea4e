import { Construct } from "constructs";
import { IEksConnection } from "../connection/connection-base";
import { AwsEnvironment } from "../iam/environment";
import { replaceMatches } from "../terraform/expression";

const SESSION = /:sts::(\d+):assumed-role\/([^/]+)\/.*/;

/** The ARN of the role or user that Terraform acts as, without a role's path. Asking STS takes no permission. */
export function deployerArn(scope: Construct, cluster: IEksConnection): string {
  return replaceMatches(AwsEnvironment.of(scope, cluster.awsProvider).callerArn, SESSION, ":iam::${1}:role/${2}");
}
