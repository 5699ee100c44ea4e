import { role } from "../auth/fixtures";
import { arnOf, useSandbox } from "../sandbox";
import { expectSettled } from "./auth/support";
import { changeAndDestroyUnderPolicy, exampleWorkspace, ownResources } from "./deployer-policy";

const sandbox = useSandbox({ cluster: false });

test("the one-workspace example creates a cluster and fills it in one remote run, and changes and is destroyed under its DeployerPolicy", async () => {
  const env = {
    TF_VAR_cluster_role_arn: role("cluster"),
    TF_VAR_developer_role_arn: role("dev"),
    TF_VAR_subnet_ids: '["subnet-1", "subnet-2"]',
  };
  await sandbox.aws.createPrincipal(role("dev"));
  const workspace = await exampleWorkspace(sandbox, "one-workspace", { ...env, CLUSTER_NAME: "new" });
  await workspace.remoteRun();

  const { kube } = await sandbox.controlPlane("new");
  expect((await kube.get("v1/Namespace", "web")).status.phase).toBe("Active");
  expect(
    await sandbox.aws.eks("ListAssociatedAccessPolicies", { clusterName: "new", principalArn: role("dev") }),
  ).toMatchObject({
    associatedAccessPolicies: [{ accessScope: { type: "namespace", namespaces: ["web"] } }],
  });
  await expectSettled(workspace);

  const onCluster = ["CreateCluster", "DeleteCluster", "DescribeCluster", "UntagResource"].map((verb) => `eks:${verb}`);
  const own = [ownResources(arnOf("eks", "cluster/new"), ...onCluster), ownResources(role("cluster"), "iam:PassRole")];
  await changeAndDestroyUnderPolicy(sandbox, workspace, ...own);
});
