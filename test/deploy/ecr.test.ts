import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { EcrPullThroughCache, EcrRepository } from "../../lib";
import { ACCOUNT_ID, allows, AwsCall, REGION, useSandbox, Workspace } from "../sandbox";
import { stepsInOrder } from "../steps";
import {
  changeAndDestroyUnderPolicy,
  deployerPolicyOf,
  exampleWorkspace,
  expectPolicyCovers,
  outputDeployerPolicy,
  ownResources,
  ROLE_ACTIONS,
} from "./deployer-policy";

const sandbox = useSandbox({ cluster: false });

const PULL = ["ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"];
const SIGN_IN = { Effect: "Allow", Action: "ecr:GetAuthorizationToken", Resource: "*" };
const REGISTRY = `${ACCOUNT_ID}.dkr.ecr.${REGION}.amazonaws.com`;

const OWN_RULE = {
  rulePriority: 10,
  description: "${kept}",
  selection: { tagStatus: "any", countType: "imageCountMoreThan", countNumber: 9 },
  action: { type: "expire" },
};

const arnOf = (name: string) => `arn:aws:ecr:${REGION}:${ACCOUNT_ID}:repository/${name}`;
const keyArn = (id: string) => `arn:aws:kms:${REGION}:${ACCOUNT_ID}:key/${id}`;

async function repositories(): Promise<Record<string, any>> {
  const { repositories: all } = await sandbox.aws.ecr("DescribeRepositories");
  return Object.fromEntries(all.map((repository: any) => [repository.repositoryName, repository]));
}

async function pushImage(repositoryName: string, imageTag = "v1", size = 0): Promise<void> {
  const mediaType = "application/vnd.docker.distribution.manifest.v2+json";
  const imageManifest = JSON.stringify({
    schemaVersion: 2,
    mediaType,
    config: { size },
    layers: [{ digest: `sha256:${size}`, size }],
  });
  await sandbox.aws.ecr("PutImage", { repositoryName, imageManifest, imageTag });
}

async function tagsIn(repositoryName: string): Promise<string[]> {
  return (await sandbox.aws.ecr("ListImages", { repositoryName })).imageIds.map((id: any) => id.imageTag);
}

describe.each([6, 5] as const)("with AWS provider %d", (awsProvider) => {
  const named = (name: string) => `v${awsProvider}/${name}`;
  const [puller, pusher, builder, node] = ["puller", "pusher", "builder", "node"].map(
    (name) => `${name}${awsProvider}`,
  );
  const description = 'keep ${these} "%{ images }"';
  let workspace: Workspace;
  let firstCall: number;
  const step = stepsInOrder();

  const define = (adoptedKey?: string) => (stack: TerraformStack) => {
    new AwsProvider(stack, "Aws");
    const variable = (id: string, value: unknown) => new TerraformVariable(stack, id, { default: value });

    const absent = new EcrRepository(stack, "Absent", {
      name: variable("name", named("absent")).stringValue,
      adoptExisting: true,
      kmsKeyArn: keyArn("new"),
      tags: { team: "blue" },
      lifecycleRules: [{ maxImageCount: variable("keep", 500).numberValue }, { untagged: true, maxImageAgeDays: 7 }],
    });
    absent.addLifecycleRule({ tagPatterns: ["v*"], maxImageCount: 10, description });
    absent.shareWithAccount("111122223333");
    absent.shareWithAccount(variable("account", "044455556666").stringValue);
    absent.shareWithOrganization("o-a1b2c3d4e5");
    absent.grantPush("Ci", pusher);

    const lifecyclePolicyJson = `\uFEFF${JSON.stringify({ rules: [OWN_RULE] }, undefined, 2).replaceAll("\n", "\r\n")}`;
    new EcrRepository(stack, "Present", {
      name: named("present"),
      adoptExisting: true,
      lifecyclePolicyJson,
    }).grantPullPush("Cache", builder);
    new EcrRepository(stack, "Full", {
      name: named("full"),
      adoptExisting: true,
      forceDelete: true,
      kmsKeyArn: adoptedKey,
    });
    EcrRepository.fromName(stack, "Foreign", named("foreign")).grantPull("App", puller);

    const quay = new EcrPullThroughCache(stack, "Quay", { upstreamRegistry: "quay.io", prefix: named("quay") });
    quay.grantPull("Nodes", node);
    const k8s = new EcrPullThroughCache(stack, "K8s", {
      upstreamRegistry: "registry.k8s.io",
      prefix: named("k8s"),
      existingRule: true,
    });
    new TerraformOutput(stack, "mirrored", { value: [quay.mirrorRepository("a/b"), k8s.mirrorRepository("pause")] });
    outputDeployerPolicy(stack);
  };

  beforeAll(async () => {
    const { aws } = sandbox;
    for (const role of [puller, pusher, builder, node]) await aws.createRole(role);
    for (const name of ["present", "foreign", "k8s/pause"])
      await aws.ecr("CreateRepository", { repositoryName: named(name) });
    const encryptionConfiguration = { encryptionType: "KMS", kmsKey: keyArn("old") };
    await aws.ecr("CreateRepository", { repositoryName: named("full"), encryptionConfiguration });
    await pushImage(named("full"));
    await aws.ecr("CreatePullThroughCacheRule", {
      ecrRepositoryPrefix: named("k8s"),
      upstreamRegistryUrl: "registry.k8s.io",
    });

    firstCall = aws.calls.length;
    workspace = sandbox.workspace({ awsProvider });
    await workspace.deploy(define());
  });

  const calls = (): AwsCall[] => sandbox.aws.calls.slice(firstCall);

  step(
    "creates the repositories that are absent, and adopts those that are present with their images and key",
    async () => {
      const created = calls().filter(({ action }) => action === "ecr:CreateRepository");

      expect(created.map(({ parameters }) => parameters.repositoryName).sort()).toEqual([
        named("absent"),
        named("quay/a/b"),
      ]);
      const defaults = { imageTagMutability: "IMMUTABLE", imageScanningConfiguration: { scanOnPush: true } };
      expect(await repositories()).toMatchObject({
        [named("absent")]: { ...defaults, encryptionConfiguration: { kmsKey: keyArn("new") } },
        [named("present")]: defaults,
        [named("full")]: { ...defaults, encryptionConfiguration: { kmsKey: keyArn("old") } },
        [named("foreign")]: { imageTagMutability: "MUTABLE" },
      });
      expect(await tagsIn(named("full"))).toEqual(["v1"]);
    },
  );

  step("writes the lifecycle rules in order", async () => {
    const { lifecyclePolicyText } = await sandbox.aws.ecr("GetLifecyclePolicy", { repositoryName: named("absent") });
    const action = { type: "expire" };

    expect(JSON.parse(lifecyclePolicyText).rules).toEqual([
      {
        rulePriority: 1,
        action,
        selection: { tagStatus: "untagged", countType: "sinceImagePushed", countUnit: "days", countNumber: 7 },
      },
      {
        rulePriority: 2,
        action,
        description,
        selection: { tagStatus: "tagged", tagPatternList: ["v*"], countType: "imageCountMoreThan", countNumber: 10 },
      },
      { rulePriority: 3, action, selection: { tagStatus: "any", countType: "imageCountMoreThan", countNumber: 500 } },
    ]);
  });

  step("takes a whole lifecycle policy as it is", async () => {
    const { lifecyclePolicyText } = await sandbox.aws.ecr("GetLifecyclePolicy", { repositoryName: named("present") });
    expect(JSON.parse(lifecyclePolicyText).rules).toEqual([OWN_RULE]);
  });

  step("grantPullPush allows both, and no delete", async () => {
    const statements = await sandbox.aws.inlineStatements(builder);
    const may = (action: string, name: string) =>
      allows(statements, { action: `ecr:${action}`, resource: arnOf(named(name)) });
    expect(["GetDownloadUrlForLayer", "PutImage", "BatchDeleteImage"].map((action) => may(action, "present"))).toEqual([
      true,
      true,
      false,
    ]);
    expect(may("PutImage", "absent")).toBe(false);
  });

  step("shares pulls with accounts and an organization", async () => {
    const { policyText } = await sandbox.aws.ecr("GetRepositoryPolicy", { repositoryName: named("absent") });
    const AWS = ["arn:aws:iam::111122223333:root", "arn:aws:iam::044455556666:root"];
    const Condition = { StringEquals: { "aws:PrincipalOrgID": ["o-a1b2c3d4e5"] } };

    expect(JSON.parse(policyText).Statement).toEqual([
      { Sid: "PullFromAccounts", Effect: "Allow", Action: PULL, Principal: { AWS } },
      { Sid: "PullFromOrganizations", Effect: "Allow", Action: PULL, Principal: "*", Condition },
    ]);
  });

  step("grants each role only its actions, on its repositories", async () => {
    const push = [
      "BatchCheckLayerAvailability",
      "BatchGetImage",
      "CompleteLayerUpload",
      "InitiateLayerUpload",
      "PutImage",
      "UploadLayerPart",
    ];
    const only = (Action: string[], name: string) => [
      { Effect: "Allow", Action, Resource: arnOf(named(name)) },
      SIGN_IN,
    ];

    expect(await sandbox.aws.inlineStatements(puller)).toEqual(only(PULL, "foreign"));
    expect(await sandbox.aws.inlineStatements(pusher)).toEqual(
      only(
        push.map((name) => `ecr:${name}`),
        "absent",
      ),
    );
    expect(await sandbox.aws.inlineStatements(node)).toEqual(
      only([...PULL, "ecr:BatchImportUpstreamImage", "ecr:CreateRepository"], "quay/*"),
    );
  });

  step("caches under the prefix, in repositories whose tags can move", async () => {
    const { pullThroughCacheRules } = await sandbox.aws.ecr("DescribePullThroughCacheRules", {
      ecrRepositoryPrefixes: [named("quay")],
    });

    expect(pullThroughCacheRules).toMatchObject([{ upstreamRegistryUrl: "quay.io" }]);
    expect(workspace.outputs().mirrored).toEqual([
      `${REGISTRY}/${named("quay/a/b")}`,
      `${REGISTRY}/${named("k8s/pause")}`,
    ]);
    expect((await repositories())[named("quay/a/b")].imageTagMutability).toBe("MUTABLE");
  });

  step("plans nothing the second time", async () => {
    expect((await workspace.plan()).changes).toEqual([]);
  });

  step("refuses at plan a key that would replace a repository", async () => {
    await expect(workspace.synth(define(keyArn("other"))).plan()).rejects.toThrow(
      /test\/Full: the repository exists and is not encrypted with kmsKeyArn/,
    );
  });

  step("refuses at plan an existing rule that caches another registry", async () => {
    workspace.synth((stack) => {
      define()(stack);
      new EcrPullThroughCache(stack, "Wrong", {
        upstreamRegistry: "quay.io",
        prefix: named("k8s"),
        existingRule: true,
      });
    });

    await expect(workspace.plan()).rejects.toThrow(
      /test\/Wrong: the rule for prefix .* caches registry.k8s.io, not quay.io/,
    );
  });

  step("destroys only what it manages, with no call that DeployerPolicy leaves out", async () => {
    // The code does not name the adopted repository's key.
    const policy = {
      Statement: [...deployerPolicyOf(workspace).Statement, ownResources(keyArn("old"), "kms:RetireGrant")],
    };

    await workspace.synth(define()).destroy();

    expect(Object.keys(await repositories()).filter((name) => name.startsWith(named("")))).toEqual([named("foreign")]);
    expect(await sandbox.aws.inlineStatements(puller)).toEqual([]);
    expectPolicyCovers(policy, calls());
  });
});

test("the example deploys from a remote worker under its DeployerPolicy, adopts what the cache made, and destroy spares its images", async () => {
  sandbox.aws.calls.length = 0;
  // The cache made this one by itself, on a first pull.
  await sandbox.aws.ecr("CreateRepository", { repositoryName: "quay/prometheus/node-exporter" });
  const workspace = await exampleWorkspace(sandbox, "ecr", { TF_CLOUD_ORGANIZATION: "example" });

  await workspace.remoteRun();

  expect(workspace.outputs()).toMatchObject({
    repository_url: `${REGISTRY}/sandbox/app`,
    node_exporter_image: `${REGISTRY}/quay/prometheus/node-exporter`,
  });
  expect((await workspace.plan()).changes).toEqual([]);

  await pushImage("sandbox/app");
  const own = ownResources(`arn:aws:iam::${ACCOUNT_ID}:role/sandbox-*`, ...ROLE_ACTIONS);
  const Statement = [...deployerPolicyOf(workspace).Statement, own];
  await expect(changeAndDestroyUnderPolicy(sandbox, workspace, own)).rejects.toThrow(/not empty/);
  expect(await tagsIn("sandbox/app")).toEqual(["v1"]);

  await sandbox.aws.ecr("BatchDeleteImage", { repositoryName: "sandbox/app", imageIds: [{ imageTag: "v1" }] });
  await workspace.destroy();
  expectPolicyCovers({ Statement }, sandbox.aws.calls);
});

test("mutableTagPatterns lets only those tags move, and can be removed again", async () => {
  const withPatterns = (mutableTagPatterns: string[]) => (stack: TerraformStack) => {
    new AwsProvider(stack, "Aws");
    new EcrRepository(stack, "Images", { name: "moving", mutableTagPatterns, forceDelete: true });
  };
  const workspace = sandbox.workspace();
  await workspace.deploy(withPatterns(["latest", "cache-*"]));
  await pushImage("moving", "cache-1", 1);
  await pushImage("moving", "cache-1", 2);
  await pushImage("moving", "v1", 3);
  await expect(pushImage("moving", "v1", 4)).rejects.toThrow(/Image(Tag)?AlreadyExists/);
  expect((await workspace.plan()).changes).toEqual([]);

  await workspace.deploy(withPatterns([]));
  await expect(pushImage("moving", "cache-1", 5)).rejects.toThrow(/Image(Tag)?AlreadyExists/);
});
