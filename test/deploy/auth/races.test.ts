import { ADMINS, nodeEntry, person, personEntry, role } from "../../auth/fixtures";
import { useSandbox } from "../../sandbox";
import { ApiProxy, proxiedStack, REFUSED_WRITE } from "./api-proxy";
import { expectSettled, reviewAndDeploy, useAwsAuth } from "./support";

const sandbox = useSandbox();
const live = useAwsAuth(sandbox);
let proxy: ApiProxy;
let host: string;

beforeAll(async () => {
  proxy = new ApiProxy(sandbox.cluster);
  host = await proxy.start();
});
afterAll(() => proxy.stop());

const mapping = (...names: string[]) =>
  proxiedStack(sandbox.cluster, host, { roles: names.map((name) => person(name)) });

test.each([
  ["afterLookup", "absent", []],
  ["beforeWrite", "absent", []],
  ["beforeWrite", "present", [nodeEntry("early")]],
] as const)(
  "when EKS writes at %s, an install with aws-auth %s fails, loses nothing, and works the next time",
  async (moment, _, earlier) => {
    for (const entry of earlier) await live().addRole(entry);
    const workspace = sandbox.workspace();
    proxy[moment](() => live().addRole(nodeEntry("racer")));
    await expect(workspace.deploy(mapping("dev"))).rejects.toThrow(REFUSED_WRITE);
    expect(await live().roles()).toEqual([...earlier, nodeEntry("racer")]);

    await workspace.apply();
    expect(await live().roles()).toEqual([personEntry("dev"), ...earlier, nodeEntry("racer")]);
  },
);

test("a failed upgrade claims nothing and forgets nothing, even if the winner drops the annotations", async () => {
  const theirs = [personEntry("jenkins", ADMINS), personEntry("same")];
  await live().editRoles(() => theirs);
  const workspace = sandbox.workspace();
  await workspace.deploy(mapping("dev", "leaver"));
  proxy.afterLookup(() => live().write({}, { annotations: null, labels: null }));
  await expect(workspace.deploy(mapping("dev", "jenkins", "same"))).rejects.toThrow(REFUSED_WRITE);

  const { cluster } = await reviewAndDeploy(workspace, mapping("dev"));
  expect(cluster).toEqual({ [role("leaver")]: "leaver [viewers] -> no entry" });
  expect(await live().roles()).toEqual([personEntry("dev"), ...theirs]);
  await expectSettled(workspace);
});

test("the API server reads a resourceVersion with a leading zero as the same number", async () => {
  await live().addRole(nodeEntry("nodes"));
  const resourceVersion = `0${(await live().object()).metadata.resourceVersion}`;
  await live().write({ mapUsers: "[]" }, { resourceVersion });
  await expect(live().write({ mapUsers: "" }, { resourceVersion })).rejects.toThrow("the object has been modified");
});

test("replacing the release clears a killed apply, and keeps aws-auth", async () => {
  await live().addRole(nodeEntry("nodes"));
  const workspace = sandbox.workspace({ localBackend: true });
  await workspace.deploy(mapping("dev", "installer"));
  proxy.beforeWrite(() => workspace.kill());
  // It dies in the middle of the upgrade, with no error of its own.
  await expect(workspace.deploy(mapping("dev"))).rejects.toThrow(
    /^terraform apply failed: (?!.*Error:).*helm_release\.\w+: Modifying\.\.\.(?!.*Modifications complete)/,
  );
  await expect(workspace.apply()).rejects.toThrow("another operation (install/upgrade/rollback) is in progress");

  const { name } = workspace.state().resources.find(({ type }: any) => type === "helm_release");
  await workspace.run("apply", "-auto-approve", `-replace=helm_release.${name}`);
  expect(await live().roles()).toEqual([personEntry("dev"), nodeEntry("nodes")]);
  await expectSettled(workspace);
});
