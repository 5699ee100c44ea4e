import { TerraformOutput, TerraformStack } from "cdktf";
import { DeployerPolicy } from "../../lib/iam";
import { ACCOUNT_ID, AwsCall, Json, REGION, Workspace } from "../sandbox";

/** IAM allows it to everyone. */
const ALWAYS_ALLOWED = "sts:GetCallerIdentity";

/** Adds the stack's `DeployerPolicy` as an output, for `deployerPolicyOf`. */
export function outputDeployerPolicy(stack: TerraformStack): void {
  new TerraformOutput(stack, "deployer_policy", { value: new DeployerPolicy(stack, "DeployerPolicy").json });
}

/** Read it before a destroy, which removes the outputs. */
export function deployerPolicyOf(workspace: Workspace): Json {
  return JSON.parse(workspace.outputs().deployer_policy);
}

/** Asserts that the policy has no wildcard action, and allows each call on the resource that it touches. */
export function expectPolicyCovers(policy: Json, calls: AwsCall[]): void {
  const statements: Json[] = policy.Statement;
  expect(statements.flatMap(({ Action }) => Action).filter((action) => action.includes("*"))).toEqual([]);

  const needed = calls
    .filter(({ action }) => action !== ALWAYS_ALLOWED)
    .flatMap((call) => resourcesOf(call).map((arn) => ({ action: call.action, arn })));
  expect(needed).not.toEqual([]);
  const denied = needed.filter(
    ({ action, arn }) =>
      !statements.some(
        ({ Action, Resource }) => Action.includes(action) && Resource.some((pattern: string) => matches(pattern, arn)),
      ),
  );
  expect([...new Set(denied.map(({ action, arn }) => `${action} on ${arn}`))]).toEqual([]);
}

function matches(pattern: string, arn: string): boolean {
  const literals = pattern.split("*").map((text) => text.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`).test(arn);
}

/** What IAM checks a call against, by the service authorization reference. `*` is an action that takes no resource. */
function resourcesOf({ action, parameters: given }: AwsCall): string[] {
  const [service, name] = action.split(":");
  const arn = (resource: string) => `arn:aws:${service}:${service === "iam" ? "" : REGION}:${ACCOUNT_ID}:${resource}`;
  const whole = given.resourceArn ?? given.OpenIDConnectProviderArn;
  if (whole) return [whole];

  if (service === "ecr")
    return (given.repositoryNames ?? [given.repositoryName]).map((repository?: string) =>
      repository ? arn(`repository/${repository}`) : name === "DescribeRepositories" ? arn("repository/*") : "*",
    );
  if (given.RoleName) return [arn(`role${given.Path ?? "/"}${given.RoleName}`)];
  if (given.Url) return [arn(`oidc-provider/${given.Url.replace("https://", "")}`)];
  if (service !== "eks" || name === "DescribeAddonVersions") return ["*"];

  const cluster = given.clusterName ?? given.name;
  if (/^Create|^List(AccessEntries|Addons|PodIdentity)|Cluster$/.test(name)) return [arn(`cluster/${cluster}`)];
  if (given.addonName) return [arn(`addon/${cluster}/${given.addonName}/id`)];
  if (given.associationId) return [arn(`podidentityassociation/${cluster}/${given.associationId}`)];
  return [arn(given.principalArn ? `access-entry/${cluster}/role/id` : `cluster/${cluster}`)];
}
