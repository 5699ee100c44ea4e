import { AuthMode } from "../../../lib";
import { ADMINS, person, personEntry, role } from "../../auth/fixtures";
import { useSandbox } from "../../sandbox";
import { eksStack, expectSettled, isAdmin, reviewAndDeploy, useAwsAuth } from "./support";

const sandbox = useSandbox();
const live = useAwsAuth(sandbox);

beforeEach(() => {
  sandbox.cluster.authenticationMode = "API_AND_CONFIG_MAP";
  sandbox.cluster.identities.delaySeconds = 0;
});

async function workspaceOf(principalArn: string) {
  await sandbox.aws.createPrincipal(principalArn);
  return Object.assign(sandbox.workspace(), { principalArn });
}

test("warns a deployer that narrows or drops its own mapping, and an access entry lets it back in", async () => {
  const principalArn = role("pipelines/ci");
  await live().addRole(personEntry("ci", ADMINS));
  const workspace = await workspaceOf(principalArn);
  const asAdmin = eksStack({ roles: [person("ci", ADMINS)] });
  expect((await reviewAndDeploy(workspace, asAdmin)).warnings).toBe("");

  expect((await workspace.synth(eksStack({ roles: [person("ci")] })).plan()).warnings).toContain(
    `test/Auth: this deploy takes system:masters from "${role("ci")}", which Terraform itself signs in as`,
  );
  const plan = await workspace.synth(eksStack({})).plan();
  expect(plan.warnings).toContain(`this deploy takes sign-in, system:masters, the username ci from "${role("ci")}"`);
  // Whether Helm can still record the release depends on the API server's token cache.
  await workspace.apply(plan).catch(() => {});
  await expect(workspace.synth(asAdmin).plan()).rejects.toThrow("Unauthorized");

  const entry = { clusterName: "sandbox", principalArn };
  await sandbox.aws.eks("CreateAccessEntry", entry);
  await sandbox.aws.eks("AssociateAccessPolicy", {
    ...entry,
    policyArn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy",
    accessScope: { type: "cluster" },
  });
  const { name } = workspace.state().resources.find(({ type }: any) => type === "helm_release");
  await workspace.run("apply", "-auto-approve", `-replace=helm_release.${name}`);
  await sandbox.aws.eks("DeleteAccessEntry", entry);
  expect(await isAdmin(sandbox.cluster, principalArn)).toBe(true);
  await expectSettled(workspace);
});

test("waits for the deployer's own new access entry to work, and warns before it removes that entry", async () => {
  const arn = role("pipelines/fresh");
  const workspace = await workspaceOf(arn);
  sandbox.cluster.identities.delaySeconds = 10;
  await workspace.deploy(eksStack({ mode: AuthMode.API, roles: [{ arn, groups: ADMINS }] }));
  expect(await isAdmin(sandbox.cluster, arn)).toBe(true);
  await expectSettled(workspace);

  const { warnings } = await workspace.synth(eksStack({ mode: AuthMode.API })).plan();
  expect(warnings).toContain(`this deploy takes sign-in, system:masters from "${role("fresh")}"`);
});

test("a deployer moves its own mapping to an access entry with no warning, and keeps its access", async () => {
  await live().addRole(personEntry("mover", ADMINS));
  const workspace = await workspaceOf(role("mover"));
  const roles = [person("mover", ADMINS)];
  await workspace.deploy(eksStack({ roles }));

  sandbox.cluster.identities.delaySeconds = 5;
  const { warnings, code, cluster } = await reviewAndDeploy(workspace, eksStack({ mode: AuthMode.API, roles }));
  expect({ warnings, code, cluster }).toEqual({
    warnings: "",
    code: {},
    cluster: { [role("mover")]: "mover [system:masters] -> its access entry" },
  });
  expect(await live().roles()).toEqual([]);
  expect(await isAdmin(sandbox.cluster, role("mover"))).toBe(true);
});
