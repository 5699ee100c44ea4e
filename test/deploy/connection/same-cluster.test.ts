import * as net from "node:net";
import { pipeline } from "node:stream";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack } from "cdktf";
import { AuthMode, EksAuthMap, EksConnection, IEksConnection, ServiceAccountRole } from "../../../lib";
import { person, role } from "../../auth/fixtures";
import { kubeconfig } from "../../connection/fixtures";
import { Cluster, REGION, useSandbox } from "../../sandbox";
import { expectSettled, isAdmin } from "../auth/support";

const sandbox = useSandbox();
const clusterName = "sandbox";
/** Has the same name, but is not the cluster that EKS knows in the provider's region. */
let namesake: Cluster;

beforeAll(async () => {
  namesake = await Cluster.start(clusterName, sandbox.temporary.make("namesake"));
  sandbox.cluster.authenticationMode = namesake.authenticationMode = "API_AND_CONFIG_MAP";
  await sandbox.aws.createPrincipal(role("admin"));
});
afterAll(() => namesake.stop());

const byEndpoint = (stack: TerraformStack, endpoint: string, { certificateAuthorityData }: Cluster) =>
  new EksConnection(stack, "Cluster", { clusterName, endpoint, certificateAuthorityData });

function grantAdmin(cluster: IEksConnection, mode = AuthMode.API): void {
  new EksAuthMap(TerraformStack.of(cluster), "Auth", { cluster, mode, roles: [person("admin", ["system:masters"])] });
}

const withAws = (define: (stack: TerraformStack) => unknown) => (stack: TerraformStack) => {
  new AwsProvider(stack, "Aws", { region: REGION });
  define(stack);
};

test.each<[string, (stack: TerraformStack) => unknown]>([
  ["an access entry, by an endpoint", (stack) => grantAdmin(byEndpoint(stack, namesake.host, namesake))],
  [
    "an access entry, by a kubeconfig",
    (stack) => {
      const args = ["token", "-i", clusterName];
      const text = kubeconfig({ server: namesake.host, authority: namesake.certificateAuthorityData, args });
      grantAdmin(EksConnection.fromKubeconfig(stack, "Cluster", { kubeconfig: text }));
    },
  ],
])("refuses %s, when the address is another cluster's than the name", async (_, define) => {
  await expect(sandbox.workspace().deploy(withAws(define))).rejects.toThrow(
    `the endpoint ${namesake.host} of test/Cluster is not that of the EKS cluster "sandbox" in ${REGION}`,
  );
  expect(sandbox.aws.calls.filter(({ action }) => action.includes(":Create"))).toEqual([]);
  expect(await isAdmin(sandbox.cluster, role("admin"))).toBe(false);
});

test("refuses a pod's role by the region in the endpoint, since its deployer may not describe the cluster", async () => {
  const endpoint = "https://0123456789ABCDEF.gr7.eu-west-1.eks.amazonaws.com";
  const workspace = sandbox.workspace().synth(
    withAws((stack) => {
      const cluster = byEndpoint(stack, endpoint, namesake);
      new ServiceAccountRole(stack, "Pods", { cluster, namespace: "default", serviceAccount: "web" });
    }),
  );
  sandbox.aws.calls.length = 0;
  await expect(workspace.plan()).rejects.toThrow(`test/Pods: the endpoint ${endpoint} of test/Cluster is not that of`);
  expect(sandbox.aws.calls.filter(({ action }) => action.startsWith("eks:"))).toEqual([]);
});

test("only warns in CONFIG_MAP mode, which writes to the cluster at the address", async () => {
  const workspace = sandbox.workspace();
  workspace.synth(withAws((stack) => grantAdmin(byEndpoint(stack, namesake.host, namesake), AuthMode.CONFIG_MAP)));
  const plan = await workspace.plan();
  expect(plan.warnings).toContain(`test/Auth: the endpoint ${namesake.host} of test/Cluster is not that of`);
  await workspace.apply(plan);
  expect([await isAdmin(namesake, role("admin")), await isAdmin(sandbox.cluster, role("admin"))]).toEqual([
    true,
    false,
  ]);
});

test("takes a tunnel's address with the cluster's own CA", async () => {
  const { hostname, port } = new URL(sandbox.cluster.host);
  const tunnel = net.createServer((socket) => pipeline(socket, net.connect(Number(port), hostname), socket, () => {}));
  await new Promise<void>((resolve) => tunnel.listen(0, hostname, resolve));
  try {
    const endpoint = `https://${hostname}:${(tunnel.address() as net.AddressInfo).port}`;
    const workspace = sandbox.workspace();
    await workspace.deploy(withAws((stack) => grantAdmin(byEndpoint(stack, endpoint, sandbox.cluster))));
    expect(await isAdmin(sandbox.cluster, role("admin"))).toBe(true);
    await expectSettled(workspace);
  } finally {
    tunnel.close();
  }
});
