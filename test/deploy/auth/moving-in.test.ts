import { TerraformStack } from "cdktf";
import { EksAuthMap } from "../../../lib";
import { person, personEntry, role } from "../../auth/fixtures";
import { useSandbox } from "../../sandbox";
import { clusterFromModule } from "../modules/eks-module";
import { expectSettled, LiveAwsAuth } from "./support";

const sandbox = useSandbox({ cluster: false });

test("takes aws-auth over from the module without a gap, and can then revoke what the module wrote", async () => {
  const cluster = await sandbox.controlPlane("legacy");
  const live = new LiveAwsAuth(cluster.kube);
  const workspace = sandbox.workspace({ awsProvider: 5 });
  const withConstruct =
    (...names: string[]) =>
    (stack: TerraformStack) => {
      cluster.providers(stack);
      const { eks, connect } = clusterFromModule(stack, { cluster_name: "legacy" });
      new EksAuthMap(stack, "Auth", {
        cluster: connect(),
        moduleYaml: [eks.getString("aws_auth_configmap_yaml")],
        roles: names.map((name) => person(name)),
      });
    };

  await workspace.deploy((stack) => {
    cluster.providers(stack);
    clusterFromModule(stack, {
      cluster_name: "legacy",
      manage_aws_auth_configmap: true,
      aws_auth_roles: [personEntry("admin"), personEntry("leaver")],
    });
  });
  const before = await live.roles();
  const { uid } = (await live.object()).metadata;
  expect(before.map(({ rolearn }) => rolearn)).toEqual([
    role("admin"),
    role("leaver"),
    expect.stringContaining("nodes-"),
  ]);

  await workspace.run(
    "state",
    "rm",
    "module.eks.kubernetes_config_map.aws_auth[0]",
    "module.eks.kubernetes_config_map_v1_data.aws_auth[0]",
  );
  const plan = await workspace.synth(withConstruct("admin", "leaver")).plan();
  expect(plan.changes.filter((change) => !/^(create|read) /.test(change))).toEqual([]);
  await workspace.apply(plan);
  expect(await live.roles()).toEqual(before);
  expect((await live.object()).metadata.uid).toBe(uid);

  await workspace.deploy(withConstruct("admin"));
  expect(await live.roles()).toEqual([before[0], before[2]]);
  await expectSettled(workspace);
});
