import { ACCOUNT_ID, eventually, Json, REGION, useSandbox, Workspace } from "../../sandbox";
import { changeAndDestroyUnderPolicy, exampleWorkspace, ownResources } from "../deployer-policy";
import { asking, createPod, createServiceAccount, credspecOf } from "./pods";
import { dataOf, forwardersIn } from "./system-config";

const sandbox = useSandbox();
const REGISTRY = `${ACCOUNT_ID}.dkr.ecr.${REGION}.amazonaws.com`;

let workspace: Workspace;
let appPod: Json;

beforeAll(async () => {
  await sandbox.aws.createRole("linux-nodes");
  await sandbox.aws.createRole("windows-nodes");
  await sandbox.aws.createRole("cluster");
  workspace = await exampleWorkspace(sandbox, "gmsa", {
    TF_VAR_linux_node_role_name: "linux-nodes",
    TF_VAR_windows_node_role_name: "windows-nodes",
    TF_VAR_windows_node_role_arn: `arn:aws:iam::${ACCOUNT_ID}:role/windows-nodes`,
    TF_VAR_cluster_role_name: "cluster",
    TF_VAR_domain_controller_ips: '["10.0.0.10", "10.0.1.10"]',
    TF_VAR_app_image: `${REGISTRY}/web-app:1`,
  });
  await workspace.remoteRun();
  [appPod] = await sandbox.cluster.kube.list("v1/Pod", "web");
});

function loginArn(): string {
  return workspace.state().resources.find(({ type }: Json) => type === "aws_secretsmanager_secret").instances[0]
    .attributes.arn;
}

test("the second plan is empty", async () => {
  expect((await workspace.plan()).changes).toEqual([]);
});

test("Windows nodes can join, their pods get addresses, and the domain resolves", async () => {
  const node = await sandbox.cluster.as(`arn:aws:iam::${ACCOUNT_ID}:role/windows-nodes`).whoAmI();
  expect(node?.groups).toEqual(expect.arrayContaining(["system:nodes", "eks:kube-proxy-windows"]));
  const { AttachedPolicies } = await sandbox.aws.iam("ListAttachedRolePolicies", { RoleName: "cluster" });
  expect(AttachedPolicies).toMatchObject([{ PolicyName: "AmazonEKSVPCResourceController" }]);
  expect((await dataOf(sandbox, "amazon-vpc-cni"))["enable-windows-ipam"]).toBe("true");
  expect(forwardersIn((await dataOf(sandbox, "coredns")).Corefile)).toEqual({
    "corp.example.com": ["10.0.0.10", "10.0.1.10"],
  });
});

test("the app's pod is admitted with the spec filled in, and a random hostname", () => {
  expect(appPod.spec.hostname).toMatch(/^\w{15}$/);
  expect(credspecOf(appPod)).toMatchObject({
    DomainJoinConfig: { MachineAccountName: "WebApp01", NetBiosName: "CORP" },
    ActiveDirectoryConfig: {
      HostAccountConfig: {
        PortableCcgVersion: "1",
        PluginGUID: "{859E1386-BDB4-49E8-85C7-3070B13920E1}",
        PluginInput: `{"credentialArn":"${loginArn()}"}`,
      },
    },
  });
});

test.each(["web/other", "default/web-app"])("a pod of %s, which has no grant, is refused", async (account) => {
  const { kube } = sandbox.cluster;
  await createServiceAccount(kube, account);
  await expect(createPod(kube, account, asking("web-app"))).rejects.toThrow('may not use "web-app"');
});

test("a pod that brings a spec's contents without its name is refused", async () => {
  const { gmsaCredentialSpec } = appPod.spec.securityContext.windowsOptions;
  const spec = { securityContext: { windowsOptions: { gmsaCredentialSpec } } };
  await expect(createPod(sandbox.cluster.kube, "web/default", spec)).rejects.toThrow("contents need its name");
});

test("gMSA fields are refused on init and ephemeral containers, which the webhook overlooks", async () => {
  const { kube } = sandbox.cluster;
  const plain = { name: "extra", image: `${REGISTRY}/extra:1` };
  const { windowsOptions } = appPod.spec.securityContext;
  const withSpec = { ...plain, securityContext: { windowsOptions } };
  const containers = appPod.spec.containers.map(({ name, image }: Json) => ({ name, image }));

  await eventually(() =>
    expect(createPod(kube, "web/default", { containers, initContainers: [withSpec] })).rejects.toThrow(
      "An init container cannot set gMSA fields",
    ),
  );
  const { metadata } = await createPod(kube, "web/default", {
    containers,
    initContainers: [{ ...plain, name: "init" }],
  });
  const debug = (container: Json) =>
    kube.patch("v1/Pod", `web/${metadata.name}`, { spec: { ephemeralContainers: [container] } }, "ephemeralcontainers");
  await expect(debug(withSpec)).rejects.toThrow("An ephemeral container cannot set gMSA fields");
  await debug(plain);
});

test("no image in the cluster names a public registry, and each has its repository", async () => {
  const pods = await sandbox.cluster.kube.list("v1/Pod");
  const addOns = pods.filter(({ metadata }) => ["cert-manager", "gmsa-webhook"].includes(metadata.namespace));
  const named = addOns
    .flatMap(({ spec }) => spec.containers)
    .flatMap(({ image, args = [] }) => [
      image,
      ...args.flatMap((arg: string) => /solver-image=(.*)/.exec(arg)?.[1] ?? []),
    ]);
  const { repositories } = await sandbox.aws.ecr("DescribeRepositories");

  expect(new Set(named.map((image) => image.split(":")[0]))).toEqual(
    new Set(repositories.map(({ repositoryUri }: Json) => repositoryUri)),
  );
  expect(repositories).toHaveLength(6);
  expect(JSON.stringify(pods.map(({ spec }) => spec))).not.toMatch(/quay\.io|registry\.k8s\.io/);
});

test("the Windows nodes may read the login, and nothing else", async () => {
  expect(await sandbox.aws.inlineStatements("windows-nodes")).toEqual([
    { Effect: "Allow", Action: "secretsmanager:GetSecretValue", Resource: loginArn() },
    {
      Effect: "Allow",
      Action: "kms:Decrypt",
      Resource: "*",
      Condition: { StringEquals: { "kms:EncryptionContext:SecretARN": loginArn() } },
    },
  ]);
});

test("changes and is destroyed under its DeployerPolicy", async () => {
  const verbs = ["CreateSecret", "DeleteSecret", "DescribeSecret", "GetResourcePolicy", "TagResource", "UntagResource"];
  await changeAndDestroyUnderPolicy(
    sandbox,
    workspace,
    ownResources("*", ...verbs.map((verb) => `secretsmanager:${verb}`)),
  );
  expect((await sandbox.aws.ecr("DescribeRepositories")).repositories).toEqual([]);
});
