import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack } from "cdktf";
import { AuthMode, EksAuthMap, EksConnection, NodeType } from "../../../lib";
import { moduleOutput, nodeEntry, person, personEntry, role, user } from "../../auth/fixtures";
import { Json, REGION, useSandbox } from "../../sandbox";
import { deployerPolicyOf, expectPolicyCovers, outputDeployerPolicy } from "../deployer-policy";
import { knownAtPlan, unknownUntilApply } from "../tokens";
import { AuthProps, expectSettled, useAwsAuth } from "./support";

const sandbox = useSandbox();
const live = useAwsAuth(sandbox);
const clusterName = "sandbox";

const eksStack = (props: AuthProps | ((stack: TerraformStack) => AuthProps)) => (stack: TerraformStack) => {
  new AwsProvider(stack, "Aws", { region: REGION });
  outputDeployerPolicy(stack);
  const cluster = new EksConnection(stack, "Cluster", { clusterName });
  new EksAuthMap(stack, "Auth", { cluster, ...(typeof props === "function" ? props(stack) : props) });
};

/** Each access entry by its principal, with its policies' scopes by name. */
async function accessEntries(): Promise<Record<string, Json>> {
  const entries: Record<string, Json> = {};
  for (const principalArn of (await sandbox.aws.eks("ListAccessEntries", { clusterName })).accessEntries) {
    const { accessEntry } = await sandbox.aws.eks("DescribeAccessEntry", { clusterName, principalArn });
    const { associatedAccessPolicies } = await sandbox.aws.eks("ListAssociatedAccessPolicies", {
      clusterName,
      principalArn,
    });
    const policies = associatedAccessPolicies.map(({ policyArn, accessScope }: Json) => [
      policyArn.split("/")[1],
      accessScope.type === "cluster" ? "cluster" : accessScope.namespaces.sort(),
    ]);
    const { type, username, kubernetesGroups = [] } = accessEntry;
    entries[principalArn] = { type, username, groups: kubernetesGroups.sort(), policies: Object.fromEntries(policies) };
  }
  return entries;
}

beforeEach(async () => {
  sandbox.cluster.authenticationMode = "API";
  for (const principalArn of Object.keys(await accessEntries()))
    await sandbox.aws.eks("DeleteAccessEntry", { clusterName, principalArn });
});

test("makes access entries and policy associations, adopts the creator's, and needs no more than DeployerPolicy", async () => {
  sandbox.cluster.authenticationMode = "API";
  await sandbox.aws.eks("CreateAccessEntry", { clusterName, principalArn: role("creator") });
  const sso = role("aws-reserved/sso.amazonaws.com/AWSReservedSSO_Admin_0123");
  const view = (...namespaces: string[]) => [{ policy: "AmazonEKSViewPolicy", namespaces }];
  const props = (groups: string[], order: <T>(list: T[]) => T[]) => (stack: TerraformStack) => ({
    mode: AuthMode.API,
    roles: order([
      { arn: role("creator"), groups: ["system:masters"], adoptExisting: true },
      {
        arn: unknownUntilApply(stack, "Sso", sso),
        key: "admins",
        username: "admin:{{SessionName}}",
        groups: ["system:masters", "ops"],
      },
      { arn: role("dev"), username: "dev", groups, accessPolicies: view("web") },
      { arn: role("dev"), accessPolicies: view("api-*") },
    ]),
    users: [
      {
        arn: user("auditor"),
        accessPolicies: [{ policy: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy" }],
      },
    ],
    nodeRoles: order([{ arn: role("linux") }, { arn: role("windows"), type: NodeType.WINDOWS }]),
  });
  sandbox.aws.calls.length = 0;
  const workspace = sandbox.workspace();
  await workspace.deploy(eksStack(props(["${x}"], (list) => list)));

  const admin = { AmazonEKSClusterAdminPolicy: "cluster" };
  expect(await accessEntries()).toEqual({
    [role("creator")]: expect.objectContaining({ policies: admin }),
    [sso]: { type: "STANDARD", username: "admin:{{SessionName}}", groups: ["ops"], policies: admin },
    [role("dev")]: {
      type: "STANDARD",
      username: "dev",
      groups: ["${x}"],
      policies: { AmazonEKSViewPolicy: ["api-*", "web"] },
    },
    [user("auditor")]: expect.objectContaining({ policies: { AmazonEKSViewPolicy: "cluster" } }),
    [role("linux")]: expect.objectContaining({ type: "EC2_LINUX" }),
    [role("windows")]: expect.objectContaining({ type: "EC2_WINDOWS" }),
  });
  expect((await live().object()).data).toBeUndefined();
  await expectSettled(workspace.synth(eksStack(props(["${x}"], (list) => list.reverse()))));

  await workspace.deploy(eksStack(props([], (list) => list)));
  expect((await accessEntries())[role("dev")].groups).toEqual([]);

  const policy = deployerPolicyOf(workspace);
  await workspace.destroy();
  expect(await accessEntries()).toEqual({});
  expectPolicyCovers(policy, sandbox.aws.calls);
});

test("lets a deployer that has no access yet grant it to itself", async () => {
  const { cluster, aws } = sandbox;
  cluster.authenticationMode = "API_AND_CONFIG_MAP";
  cluster.signIn.deployer = "unauthorized";
  const associate = aws.handlers["eks:AssociateAccessPolicy"];
  aws.handlers["eks:AssociateAccessPolicy"] = (...call) => {
    cluster.signIn.deployer = "admin";
    aws.handlers["eks:AssociateAccessPolicy"] = associate;
    return associate(...call);
  };

  await sandbox
    .workspace()
    .deploy(eksStack({ mode: AuthMode.API_AND_CONFIG_MAP, roles: [person("ci", ["system:masters"])] }));
  expect(await live().roles()).toEqual([personEntry("ci", ["system:masters"])]);
});

test("refuses at plan a mode that the cluster would ignore, and a token that has no access-entry form", async () => {
  const workspace = sandbox.workspace();
  sandbox.cluster.authenticationMode = "API";
  await expect(workspace.synth(eksStack({ roles: [person("dev")] })).plan()).rejects.toThrow(
    "test/Auth: mode is CONFIG_MAP, but the cluster's authentication mode is API, which ignores aws-auth. Set mode to API",
  );
  workspace.synth(
    eksStack((stack) => ({
      mode: AuthMode.API,
      roles: [{ arn: knownAtPlan(stack, "Sso", role("AWSReservedSSO_Admin_0123")), key: "sso" }],
    })),
  );
  await expect(workspace.plan()).rejects.toThrow(
    `test/Auth: roles[0].arn "${role("AWSReservedSSO_Admin_0123")}" is an SSO role without its path`,
  );

  sandbox.cluster.authenticationMode = "API_AND_CONFIG_MAP";
  const roles = [{ arn: role("path/nodes"), groups: ["metrics"] }];
  workspace.synth(eksStack({ mode: AuthMode.API_AND_CONFIG_MAP, moduleYaml: [moduleOutput(role("nodes"))], roles }));
  await expect(workspace.plan()).rejects.toThrow(
    `test/Auth: "${role("nodes")}" is a node role, and an access entry from roles would drop its nodes`,
  );

  sandbox.cluster.authenticationMode = "CONFIG_MAP";
  await expect(workspace.synth(eksStack({ mode: AuthMode.API_AND_CONFIG_MAP })).plan()).rejects.toThrow(
    "which ignores access entries",
  );
});

test("moves from CONFIG_MAP to API with no gap in access, and nothing revoked comes back", async () => {
  const workspace = sandbox.workspace();
  const deploy = (mode: AuthMode, ...names: string[]) =>
    workspace.deploy(
      eksStack({
        mode,
        roles: names.map((name) => person(name)),
        nodeRoles: [{ arn: role("nodes") }],
        pruneNodeRoles: true,
      }),
    );
  sandbox.cluster.authenticationMode = "CONFIG_MAP";
  await deploy(AuthMode.CONFIG_MAP, "early", "late", "stays");

  sandbox.cluster.authenticationMode = "API_AND_CONFIG_MAP";
  const gaps = new Set<string>();
  const watcher = sandbox.cluster.runController(async () => {
    // In this order, since access only ever moves from the first to the second.
    const mapped = (await live().roles()).map(({ rolearn }) => rolearn);
    const entries = (await sandbox.aws.eks("ListAccessEntries", { clusterName })).accessEntries;
    for (const arn of [role("stays"), role("nodes")]) if (![...mapped, ...entries].includes(arn)) gaps.add(arn);
  });
  await deploy(AuthMode.API_AND_CONFIG_MAP, "late", "stays");
  expect(await live().roles()).toEqual([personEntry("late"), nodeEntry("nodes"), personEntry("stays")]);
  expect(Object.keys(await accessEntries()).sort()).toEqual(["late", "nodes", "stays"].map(role));

  // The cluster still reads aws-auth here, so an entry left in it would outlive its access entry.
  await deploy(AuthMode.API, "stays");
  expect(await live().roles()).toEqual([nodeEntry("nodes")]);
  expect(Object.keys(await accessEntries()).sort()).toEqual(["nodes", "stays"].map(role));
  await watcher.stop();
  expect([...gaps]).toEqual([]);

  workspace.synth(
    eksStack({ mode: AuthMode.API, roles: [person("stays"), { arn: role("nodes"), groups: ["metrics"] }] }),
  );
  await expect(workspace.plan()).rejects.toThrow("is a node role, and an access entry from roles would drop its nodes");

  await workspace.deploy(eksStack({ mode: AuthMode.API, roles: [person("stays")], pruneNodeRoles: true }));
  expect([await live().roles(), Object.keys(await accessEntries())]).toEqual([[], [role("stays")]]);
  sandbox.cluster.authenticationMode = "API";
  await expectSettled(workspace);
});
