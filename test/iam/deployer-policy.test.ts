import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformOutput, TerraformStack, TerraformVariable, Testing } from "cdktf";
import { DeployerPolicy, DeployerPolicyProps, EcrRepository, EksConnection, ServiceAccountRole } from "../../lib";
import { synthesize, testStack } from "../assertions";

/** The policy's expression, synthesized when the function is called. */
function policyIn(stack: TerraformStack, props?: DeployerPolicyProps): () => string {
  new TerraformOutput(stack, "json", { value: new DeployerPolicy(stack, "Policy", props).json });
  return () => synthesize(stack).output.json.value;
}

test("covers constructs that are declared later, in one statement for the same actions", () => {
  const { stack } = testStack();
  const policy = policyIn(stack);
  new EksConnection(stack, "Later", { clusterName: "later" });
  expect(policy().match(/eks:DescribeCluster|cluster\/\w+/g)).toEqual([
    "eks:DescribeCluster",
    "cluster/later",
    "cluster/main",
  ]);
});

test("covers only the constructs that use its provider", () => {
  const { stack } = testStack();
  const awsProvider = new AwsProvider(stack, "Other", { alias: "other" });
  new EksConnection(stack, "Far", { clusterName: "far", awsProvider });
  expect(policyIn(stack, { awsProvider })().match(/cluster\/\w+/g)).toEqual(["cluster/far"]);
});

test("covers another stack without depending on it", () => {
  const { app, stack } = testStack();
  new EksConnection(stack, "Named", { clusterName: `team-${new TerraformVariable(stack, "name", {}).stringValue}` });
  const bootstrap = new TerraformStack(app, "bootstrap");
  new AwsProvider(bootstrap, "Aws");
  expect(policyIn(bootstrap, { stack })().match(/cluster\/[^"]+/g)).toEqual(["cluster/main", "cluster/team-*"]);
  expect(bootstrap.dependencies).toEqual([]);
});

test("narrows another stack's grant to the names of the library's own roles, and never widens one to every role", () => {
  const { app, stack, cluster } = testStack();
  const images = new EcrRepository(stack, "Images", { name: "images" });
  images.grantPush(
    "builder",
    new ServiceAccountRole(stack, "Builder", { cluster, namespace: "ci", serviceAccount: "builder" }).roleName,
  );
  const bootstrap = new TerraformStack(app, "bootstrap");
  new AwsProvider(bootstrap, "Aws");
  const policy = policyIn(bootstrap, { stack });
  expect(new Set(policy().match(/:role\/[^"]+/g))).toEqual(new Set([":role/eks-builder-*", ":role/*/eks-builder-*"]));

  images.grantPull("unknown", new TerraformVariable(stack, "role", {}).stringValue);
  expect(policy).toThrow(
    /bootstrap\/Policy: a role's name in stack "prod" is a token, .*iam:PutRolePolicy would be allowed on every role/,
  );
});

test("refuses to be empty", () => {
  const stack = new TerraformStack(Testing.app(), "prod");
  new AwsProvider(stack, "Aws");
  expect(policyIn(stack)).toThrow('prod/Policy: no construct of this library in stack "prod" calls AWS');
});
