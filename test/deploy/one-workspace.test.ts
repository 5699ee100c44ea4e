import { role } from "../auth/fixtures";
import { useSandbox } from "../sandbox";
import { expectSettled } from "./auth/support";

const sandbox = useSandbox({ cluster: false });

test("the one-workspace example creates a cluster and fills it in one remote run", async () => {
  const env = {
    TF_VAR_cluster_role_arn: role("cluster"),
    TF_VAR_developer_role_arn: role("dev"),
    TF_VAR_subnet_ids: '["subnet-1", "subnet-2"]',
  };
  await sandbox.aws.createPrincipal(role("dev"));
  const workspace = await sandbox
    .workspace({ env })
    .synthApp("examples/one-workspace/main.ts", { CLUSTER_NAME: "new" });
  await workspace.remoteRun();

  const { kube } = await sandbox.controlPlane("new");
  expect((await kube.get("v1/Namespace", "web")).status.phase).toBe("Active");
  expect(
    await sandbox.aws.eks("ListAssociatedAccessPolicies", { clusterName: "new", principalArn: role("dev") }),
  ).toMatchObject({
    associatedAccessPolicies: [{ accessScope: { type: "namespace", namespaces: ["web"] } }],
  });
  await expectSettled(workspace);
});
