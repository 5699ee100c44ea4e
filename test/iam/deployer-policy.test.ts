import { EksCluster } from "@cdktf/provider-aws/lib/eks-cluster";
import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { SecretsmanagerSecret } from "@cdktf/provider-aws/lib/secretsmanager-secret";
import { TerraformOutput, TerraformStack, TerraformVariable, Testing } from "cdktf";
import {
  AuthMode,
  AwsIamRoleController,
  DeployerPolicy,
  DeployerPolicyProps,
  EcrPullThroughCache,
  EcrRepository,
  EksAuthMap,
  EksConnection,
  ServiceAccountRole,
} from "../../lib";
import { synthesize, testStack, warningsOf } from "../assertions";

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

describe("for another stack's tokens", () => {
  function setUp(region?: string) {
    const { app, stack } = testStack(region);
    const bootstrap = new TerraformStack(app, "bootstrap");
    new AwsProvider(bootstrap, "Aws", { region: "eu-west-1" });
    const variable = (name: string) => new TerraformVariable(stack, name, {});
    const policy = (props: DeployerPolicyProps = {}) =>
      policyIn(bootstrap, { stack, ...props })().replace(/\$\{[^}]*\}/g, "_");
    return { stack, variable, policy, warnings: () => warningsOf(bootstrap) };
  }

  test.each([(env: string) => `${env}-${env}`, (env: string) => `ci-${env}`])(
    "refuses a role's name that holds one: %#",
    (nameFrom) => {
      const { stack, variable, policy } = setUp();
      new EcrRepository(stack, "Images", { name: "images" }).grantPull("N", nameFrom(variable("env").stringValue));
      expect(policy).toThrow(
        "is a token, ${var.env}, so iam:PutRolePolicy would be allowed on every role that it could name",
      );
    },
  );

  test("takes their values from tokenValues", () => {
    const { stack, variable, policy, warnings } = setUp();
    const env = variable("env");
    new EcrRepository(stack, "Images", { name: env.stringValue }).grantPull("N", `${env.stringValue}-nodes`);
    expect(policy({ tokenValues: { [env.stringValue]: "prod" } }).match(/:(role|repository)\/[^"]+/g)).toEqual([
      ":repository/prod",
      ":role/*/prod-nodes",
      ":role/prod-nodes",
    ]);
    expect(warnings()).toEqual([]);
  });

  test("reads a name or an ARN from the resource's own code", () => {
    const { stack, policy, warnings } = setUp();
    const nodes = new IamRole(stack, "Nodes", { namePrefix: "nodes-", path: "/eks/", assumeRolePolicy: "{}" });
    const eks = new EksCluster(stack, "Eks", { name: "made-here", roleArn: nodes.arn, vpcConfig: { subnetIds: [] } });
    const cluster = new EksConnection(stack, "New", { clusterName: eks.name });
    new EksAuthMap(stack, "Auth", { cluster, mode: AuthMode.API, nodeRoles: [{ key: "nodes", arn: nodes.arn }] });
    const credentialArn = new SecretsmanagerSecret(stack, "Login", { name: "ecr-pullthroughcache/hub" }).arn;
    new EcrPullThroughCache(stack, "Hub", { upstreamRegistry: "docker.io", prefix: "hub", credentialArn });

    const text = policy();
    for (const end of [":access-entry/made-here/*", ":role/eks/nodes-*", ":secret:ecr-pullthroughcache/hub-??????"])
      expect(text).toContain(`${end}"`);
    expect(warnings()).toEqual([]);
  });

  test("keeps a secret, a key and a cluster as narrow as it can, and warns of each", () => {
    const { stack, variable, policy, warnings } = setUp();
    new EksConnection(stack, "Named", { clusterName: variable("cluster").stringValue });
    new EcrRepository(stack, "Images", { name: "images", kmsKeyArn: variable("key").stringValue });
    new EcrPullThroughCache(stack, "Hub", {
      upstreamRegistry: "docker.io",
      prefix: "hub",
      credentialArn: variable("login").stringValue,
    });

    const text = policy();
    expect(text).toContain('"Resource" = ["arn:_:secretsmanager:us-east-1:_:secret:ecr-pullthroughcache/*"]');
    expect(text).toContain('"kms:GrantIsForAWSResource" = "true"}}, "Resource" = ["arn:_:kms:us-east-1:*:key/*"]');
    expect(warnings().map((warning) => /var\.(\w+).* Give its value in tokenValues\./.exec(warning)?.[1])).toEqual([
      "cluster",
      "key",
      "login",
    ]);
  });

  test("uses the covered stack's region, or the props", () => {
    expect(setUp("ap-south-1").policy()).toContain(":eks:ap-south-1:_:cluster/main");
    expect(setUp().policy({ region: "us-west-2", accountId: "111122223333" })).toContain(
      ":eks:us-west-2:111122223333:cluster/main",
    );
  });

  test("warns if that region is a token", () => {
    const { stack, variable, policy, warnings } = setUp();
    (stack.node.findChild("Aws") as AwsProvider).region = variable("region").stringValue;
    policy();
    expect(warnings()).toEqual([
      expect.stringContaining("is ${var.region}, so the policy is for this stack's region. Set region."),
    ]);
  });
});

test.each([
  [3, "json", false],
  [25, "json", true],
  [25, "documents", false],
] as const)("with %d services, a warning about the size of %s is %s", (count, output, isWarned) => {
  const { stack, cluster } = testStack();
  for (let index = 0; index < count; index++) {
    const { roleName } = new ServiceAccountRole(stack, `Role${index}`, {
      cluster,
      namespace: "web",
      serviceAccount: `s${index}`,
    });
    new EcrRepository(stack, `Images${index}`, { name: `s${index}` }).grantPull("Pods", roleName);
  }
  new TerraformOutput(stack, "policy", { value: new DeployerPolicy(stack, "Policy")[output] });
  synthesize(stack);
  expect(warningsOf(stack)).toEqual(isWarned ? [expect.stringContaining("Use documents")] : []);
});

test("warns when a role without a boundary undoes the others', and the controller's role takes one", () => {
  const { stack, cluster } = testStack();
  new AwsIamRoleController(stack, "Controller", {
    cluster,
    image: "a/b:1",
    permissionsBoundary: "arn:aws:iam::111122223333:policy/Cap",
  });
  new ServiceAccountRole(stack, "Open", { cluster, namespace: "web", serviceAccount: "open" });
  expect(policyIn(stack)()).toContain('"iam:PermissionsBoundary" = "arn:aws:iam::111122223333:policy/Cap"');
  expect(warningsOf(stack)).toEqual([expect.stringContaining("can give any permission to role/eks-open-*")]);
});

test("refuses to be empty", () => {
  const stack = new TerraformStack(Testing.app(), "prod");
  new AwsProvider(stack, "Aws");
  expect(policyIn(stack)).toThrow('prod/Policy: no construct of this library in stack "prod" calls AWS');
});
