import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { DataTerraformRemoteStateLocal, TerraformOutput, TerraformStack } from "cdktf";
import {
  AwsIamRole,
  AwsIamRoleController,
  EksConnection,
  GmsaCredentialSpec,
  GmsaWebhook,
  Manifests,
  SignerCa,
} from "../../../lib";
import { DOMAIN } from "../../gmsa/fixtures";
import { expectWorkload, WORKLOAD } from "../../kubernetes/workload";
import { eventually, Json, keyOf, useSandbox, Workspace } from "../../sandbox";
import { stepsInOrder } from "../../steps";
import { expectSettled } from "../auth/support";
import { deployerPolicyOf, expectPolicyCovers, outputDeployerPolicy } from "../deployer-policy";
import { connect, CRD_TYPE, deployment } from "../kubernetes/support";
import { certificateIn, credspecOf } from "./pods";

const sandbox = useSandbox();
const step = stepsInOrder();
let [platform, apps]: Workspace[] = [];

function signIn(stack: TerraformStack) {
  new AwsProvider(stack, "Aws");
  return new EksConnection(stack, "Cluster", { clusterName: "sandbox" });
}

function platformStack(stack: TerraformStack): void {
  const cluster = signIn(stack);
  const signer = new SignerCa(stack, "Signer", { cluster, name: "example.com/platform", allowedNamespaces: ["web"] });
  new GmsaWebhook(stack, "Gmsa", { cluster, signer, keepCrdsOnDestroy: false });
  const image = "example.org/controller:v1";
  const controller = new AwsIamRoleController(stack, "Controller", {
    cluster,
    image,
    ...WORKLOAD,
    keepCrdsOnDestroy: true,
  });
  new TerraformOutput(stack, "controller_role_arn", { value: controller.roleArn });
}

function appsStack(stack: TerraformStack): void {
  const cluster = signIn(stack);
  const namespace = "web";
  const roleArn = new DataTerraformRemoteStateLocal(stack, "Platform", { path: platform.stateFile }).getString(
    "controller_role_arn",
  );
  const controller = AwsIamRoleController.existing(stack, "Controller", { cluster, roleArn });
  const role = new AwsIamRole(stack, "Role", { controller, namespace, name: "app", roleName: "app" });

  const signer = SignerCa.existing(stack, "Signer", { cluster, name: "example.com/platform" });
  const { secretName } = signer.addCertificate("App", { namespace, name: "app-tls", dnsNames: ["app.web.svc"] });

  const webhook = GmsaWebhook.existing(stack, "Gmsa", { cluster });
  const spec = new GmsaCredentialSpec(stack, "Spec", { webhook, name: "app", accountName: "App", domain: DOMAIN });
  spec.grantUse("App", { namespace, serviceAccount: "default" });

  const app: Json = deployment("app");
  Object.assign(app.spec.template.spec, {
    securityContext: { windowsOptions: spec.windowsOptions },
    volumes: [{ name: "tls", secret: { secretName } }],
  });
  new Manifests(stack, "App", { cluster, dependsOn: [spec, role], namespace, name: "app", manifests: [app] });
  outputDeployerPolicy(stack);
}

const controllerStatements = () =>
  sandbox.aws.inlineStatements(platform.outputs().controller_role_arn.split("/").at(-1));

step("a second workspace runs a workload with the platform's webhook, CA and controller", async () => {
  const { kube } = sandbox.cluster;
  await kube.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "web" } });
  [platform, apps] = [sandbox.workspace(), sandbox.workspace()];
  await platform.deploy(platformStack);
  expectWorkload((await kube.list("v1/Pod", "kube-system"))[0]);
  sandbox.aws.calls.length = 0;
  await apps.deploy(appsStack);

  const [pod] = await kube.list("v1/Pod", "web");
  expect([pod.status.phase, credspecOf(pod).DomainJoinConfig.MachineAccountName]).toEqual(["Running", "App"]);
  const ca = await certificateIn(kube, "cert-manager/example-com-platform-ca");
  expect((await certificateIn(kube, "web/app-tls")).verify(ca.publicKey)).toBe(true);

  const { Role } = await sandbox.aws.iam("GetRole", { RoleName: "app" });
  const Action = ["sts:AssumeRole", "sts:TagSession"];
  expect(Role.AssumeRolePolicyDocument.Statement).toEqual([
    { Effect: "Allow", Action, Principal: { AWS: platform.outputs().controller_role_arn } },
  ]);
  expect(await controllerStatements()).toEqual([{ Effect: "Allow", Action, Resource: Role.Arn }]);
  expectPolicyCovers(deployerPolicyOf(apps), sandbox.aws.calls);
  await expectSettled(apps);
  await expectSettled(platform);
});

step("a signer that does not exist, and a namespace that it does not allow, fail the deploy", async () => {
  const failure = sandbox.workspace().deploy((stack) => {
    const cluster = connect(sandbox, stack);
    for (const name of ["example.com/platform", "misspelt"]) {
      SignerCa.existing(stack, name, { cluster, name }).addCertificate("Api", {
        name: `api-${name.length}`,
        namespace: "default",
        commonName: "api",
      });
    }
  });
  await expect(failure).rejects.toThrow('test/misspelt: the cluster has no ClusterIssuer "misspelt".');
  await expect(failure).rejects.toThrow('The CA "example-com-platform" does not sign for this namespace.');
});

step(
  "destroying the second workspace leaves the platform whole, and the platform keeps the CRDs that it was told to",
  async () => {
    const { kube } = sandbox.cluster;
    await apps.destroy();
    expect([await controllerStatements(), await kube.list("windows.k8s.io/v1/GMSACredentialSpec")]).toEqual([[], []]);
    await expectSettled(platform);

    await platform.destroy();
    await eventually(async () => {
      const kept = (await kube.list(CRD_TYPE)).map(keyOf).filter((name) => !name.endsWith("cert-manager.io"));
      expect(kept).toEqual(["awsiamroles.zalando.org"]);
    }, 15);
  },
);
