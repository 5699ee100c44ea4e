import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack } from "cdktf";
import { EksConnection, IdentityMethod, ManagedAddon, ManagedAddonProps, WindowsSupport } from "../../lib";
import { ACCOUNT_ID, Json, useSandbox, Workspace } from "../sandbox";
import { stepsInOrder } from "../steps";
import { expectSettled } from "./auth/support";
import { deployerPolicyOf, expectPolicyCovers, outputDeployerPolicy } from "./deployer-policy";
import { dataOf, forwardersIn, setData } from "./gmsa/system-config";
import { configMap } from "./kubernetes/support";
import { clusterFromModule } from "./modules/eks-module";

const sandbox = useSandbox();
const step = stepsInOrder();
const clusterName = "sandbox";
const EBS = "aws-ebs-csi-driver";
const CORP = { "corp.example.com": ["10.0.0.10"] };
const HAND_MADE = ".:53 {\n    ready\n    rewrite name db.test ${db}.internal\n}\n";
let workspace: Workspace;

const addon = async (addonName: string) => (await sandbox.aws.eks("DescribeAddon", { clusterName, addonName })).addon;
const associations = async () => (await sandbox.aws.eks("ListPodIdentityAssociations", { clusterName })).associations;

const platform =
  (ebs: Partial<ManagedAddonProps>, cni: Partial<ManagedAddonProps> = {}) =>
  (stack: TerraformStack) => {
    new AwsProvider(stack, "Aws");
    const cluster = new EksConnection(stack, "Cluster", { clusterName });
    new ManagedAddon(stack, "Agent", {
      cluster,
      name: "eks-pod-identity-agent",
      version: "v1.34.1-eksbuild.1",
      adoptExisting: true,
    });
    new ManagedAddon(stack, "Ebs", { cluster, name: EBS, ...ebs });
    new ManagedAddon(stack, "Cni", {
      cluster,
      name: "vpc-cni",
      configuration: { enableNetworkPolicy: "true" },
      ...cni,
    });
    new ManagedAddon(stack, "Dns", {
      cluster,
      name: "coredns",
      configuration: { replicaCount: 3 },
      overwriteConflicts: true,
    });
    new WindowsSupport(stack, "Windows", { cluster, dnsForwarders: CORP });
    outputDeployerPolicy(stack);
  };

const EBS_ROLE = {
  serviceAccount: "ebs-csi-controller-sa",
  roleName: "ebs",
  statements: [{ actions: ["ec2:CreateVolume"], resources: ["*"] }],
};
const BY_IRSA = { role: { ...EBS_ROLE, method: IdentityMethod.IRSA, createOidcProvider: true } };
const ROLE_ARN = `arn:aws:iam::${ACCOUNT_ID}:role/ebs`;
const policies: Json[] = [];

step("adopts one add-on, and installs others at the default version with their configuration and role", async () => {
  const { addon: existing } = await sandbox.aws.eks("CreateAddon", {
    clusterName,
    addonName: "eks-pod-identity-agent",
  });
  await sandbox.cluster.kube.create(configMap("coredns", { Corefile: HAND_MADE }, { namespace: "kube-system" }));
  workspace = sandbox.workspace();
  await workspace.deploy(platform({ role: EBS_ROLE, configuration: { controller: { note: "${x} %{y}" } } }));
  policies.push(deployerPolicyOf(workspace));

  expect(await addon("eks-pod-identity-agent")).toMatchObject({
    addonArn: existing.addonArn,
    addonVersion: "v1.34.1-eksbuild.1",
  });
  expect(await addon(EBS)).toMatchObject({
    addonVersion: "v1.34.0-eksbuild.1",
    configurationValues: '{"controller":{"note":"${x} %{y}"}}',
  });
  expect(await associations()).toMatchObject([{ serviceAccount: EBS_ROLE.serviceAccount, roleArn: ROLE_ARN }]);
  const { Role } = await sandbox.aws.iam("GetRole", { RoleName: "ebs" });
  expect(Role.AssumeRolePolicyDocument.Statement[0].Condition.StringEquals).toMatchObject({
    "aws:RequestTag/kubernetes-namespace": "kube-system",
    "aws:RequestTag/kubernetes-service-account": EBS_ROLE.serviceAccount,
  });
  await expectSettled(workspace);
});

step("WindowsSupport goes through the add-ons, beside their other values and the Corefile's own lines", async () => {
  expect(await dataOf(sandbox, "amazon-vpc-cni")).toEqual({
    "enable-windows-ipam": "true",
    "enable-network-policy-controller": "true",
  });
  const { Corefile } = await dataOf(sandbox, "coredns");
  expect([Corefile.startsWith(HAND_MADE), forwardersIn(Corefile)]).toEqual([true, CORP]);
  expect(JSON.parse((await addon("coredns")).configurationValues)).toEqual({ corefile: Corefile, replicaCount: 3 });
  expect(await sandbox.cluster.kube.list("v1/Secret", "kube-system")).toEqual([]);
});

step(
  "drops a configuration, moves a role to IRSA, repairs a version, and does not overwrite an edit by hand",
  async () => {
    await sandbox.aws.eks("UpdateAddon", { clusterName, addonName: EBS, addonVersion: "v1.34.1-eksbuild.1" });
    await setData(sandbox, "amazon-vpc-cni", { "enable-network-policy-controller": "false" });
    await expect(workspace.deploy(platform(BY_IRSA, { version: "v1.34.1-eksbuild.1" }))).rejects.toThrow(
      "ConfigurationConflict",
    );
    expect((await dataOf(sandbox, "amazon-vpc-cni"))["enable-network-policy-controller"]).toBe("false");

    await workspace.deploy(platform(BY_IRSA, { version: "v1.34.1-eksbuild.1", overwriteConflicts: true }));
    policies.push(deployerPolicyOf(workspace));
    expect((await dataOf(sandbox, "amazon-vpc-cni"))["enable-network-policy-controller"]).toBe("true");
    expect(await addon(EBS)).toMatchObject({
      addonVersion: "v1.34.0-eksbuild.1",
      configurationValues: "{}",
      serviceAccountRoleArn: ROLE_ARN,
    });
    expect(await associations()).toEqual([]);
    await expectSettled(workspace);
  },
);

step("destroy leaves the cluster its network, and DeployerPolicy covered every call", async () => {
  await workspace.destroy();
  expect((await sandbox.aws.eks("ListAddons", { clusterName })).addons).toEqual([]);
  expect(forwardersIn((await dataOf(sandbox, "coredns")).Corefile)).toEqual(CORP);
  expectPolicyCovers({ Statement: policies.flatMap(({ Statement }) => Statement) }, sandbox.aws.calls);
});

test("WindowsSupport hands its settings to the add-ons of the module that creates the cluster", async () => {
  const workspace = sandbox.workspace({ awsProvider: 5 });
  await workspace.deploy((stack) => {
    const { eks, connect } = clusterFromModule(stack, { cluster_name: "new" });
    const windows = new WindowsSupport(stack, "Windows", { cluster: connect(), dnsForwarders: CORP });
    eks.set("cluster_addons", {
      "vpc-cni": { configuration_values: windows.vpcCniConfiguration({ enableNetworkPolicy: "true" }) },
      coredns: { configuration_values: windows.coreDnsConfiguration() },
    });
  });

  const { kube } = await sandbox.controlPlane("new");
  expect((await kube.get("v1/ConfigMap", "kube-system/amazon-vpc-cni")).data).toEqual({
    "enable-windows-ipam": "true",
    "enable-network-policy-controller": "true",
  });
  const { Corefile } = (await kube.get("v1/ConfigMap", "kube-system/coredns")).data;
  expect(Corefile).toMatch(/^\.:53 \{.*ready.*kubernetes cluster\.local/s);
  expect(forwardersIn(Corefile)).toEqual(CORP);
  await expectSettled(workspace);
});
