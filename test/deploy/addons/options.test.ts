import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack, TerraformVariable } from "cdktf";
import * as kit from "../../../lib";
import { Cluster, Json, KubernetesClient, REGION, useSandbox } from "../../sandbox";
import { stepsInOrder } from "../../steps";
import { expectSettled } from "../auth/support";

const sandbox = useSandbox();
const step = stepsInOrder();
const CLASS = "storage.k8s.io/v1/StorageClass";
const IS_DEFAULT = "storageclass.kubernetes.io/is-default-class";
const KEY = "arn:aws:kms:us-east-1:123456789012:key/volumes";
const role = { method: kit.IdentityMethod.IRSA, createOidcProvider: true };

const onCluster =
  (define: (stack: TerraformStack, cluster: kit.EksConnection) => unknown) => (stack: TerraformStack) => {
    new AwsProvider(stack, "Aws", { region: REGION });
    define(stack, new kit.EksConnection(stack, "Cluster", { clusterName: "sandbox" }));
  };
const ebs = (props: Partial<kit.EbsCsiDriverProps> = {}) =>
  onCluster((stack, cluster) => new kit.EbsCsiDriver(stack, "Ebs", { cluster, role, ...props }));

async function defaultClasses(kube: KubernetesClient): Promise<string[]> {
  const classes = await kube.list(CLASS);
  return classes
    .filter(({ metadata }) => metadata.annotations?.[IS_DEFAULT] === "true")
    .map(({ metadata }) => metadata.name);
}

function addClass({ kube }: Cluster, name: string, annotations = {}): Promise<unknown> {
  return kube.create({
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name, annotations },
    provisioner: "kubernetes.io/aws-ebs",
  });
}

let workspace: ReturnType<typeof sandbox.workspace>;

step("on a cluster whose default class is gp2, the deploy fails and says how to switch", async () => {
  await addClass(sandbox.cluster, "gp2", { [IS_DEFAULT]: "true" });
  workspace = sandbox.workspace();
  const error = /test\/Ebs: the default StorageClass is "gp2".* Set takeDefaultFrom/;

  // A new connection reads nothing from the cluster until the apply.
  await expect(workspace.deploy(ebs())).rejects.toThrow(error);
  expect(await sandbox.cluster.kube.find(CLASS, "gp3")).toBeUndefined();
  await expect(workspace.plan()).rejects.toThrow(error);
});

step("defaultStorageClass: false leaves that default as it is", async () => {
  await workspace.deploy(ebs({ defaultStorageClass: false }));

  expect(await defaultClasses(sandbox.cluster.kube)).toEqual(["gp2"]);
  expect((await sandbox.cluster.kube.get(CLASS, "gp3")).parameters).toEqual({ type: "gp3", encrypted: "true" });
  await expectSettled(workspace);
});

step("takeDefaultFrom moves the default, and a new key replaces the class", async () => {
  const { kube } = sandbox.cluster;
  await workspace.deploy(ebs({ takeDefaultFrom: "gp2", kmsKeyArn: KEY }));

  expect(await defaultClasses(kube)).toEqual(["gp3"]);
  expect((await kube.get(CLASS, "gp3")).parameters).toEqual({ type: "gp3", encrypted: "true", kmsKeyId: KEY });
  await expectSettled(workspace);
});

step("someone else's class of the same name, or a second default, fails the plan but not a destroy", async () => {
  await addClass(sandbox.cluster, "fast", { "storageclass.beta.kubernetes.io/is-default-class": "true" });
  const plan = workspace.synth(ebs({ storageClassName: "fast" })).plan();

  await expect(plan).rejects.toThrow('test/Ebs: the cluster already has a StorageClass "fast".');
  await expect(plan).rejects.toThrow('test/Ebs: the default StorageClass is "fast"');
  const { changes } = await workspace.plan("-destroy");
  expect(changes).toContainEqual(expect.stringMatching(/^delete kubernetes_storage_class_v1/));
});

test("a token for a list is checked at plan", async () => {
  const plan = sandbox
    .workspace()
    .synth(
      onCluster((stack, cluster) => {
        const list = (id: string, items: string[]) =>
          new TerraformVariable(stack, id, { default: items, type: "list(string)" }).listValue;
        new kit.ExternalDns(stack, "Dns", { cluster, hostedZoneIds: list("zones", ["/hostedzone/Z1"]) });
        new kit.ExternalSecrets(stack, "Secrets", { cluster }).addStore("Web", {
          namespaces: list("none", []),
          secrets: ["web"],
        });
      }),
    )
    .plan();

  await expect(plan).rejects.toThrow(`test/Dns: hostedZoneIds has "/hostedzone/Z1", which is not a hosted zone's id.`);
  await expect(plan).rejects.toThrow("test/Secrets/Store-Web: namespaces is empty or missing.");
});

describe("on Auto Mode", () => {
  beforeAll(() => {
    const describeCluster = sandbox.aws.handlers["eks:DescribeCluster"];
    sandbox.aws.handlers["eks:DescribeCluster"] = async (...args): Promise<Json> => ({
      cluster: { ...(await describeCluster(...args)).cluster, computeConfig: { enabled: true } },
    });
  });

  test("Karpenter and a default EBS class fail the first plan", async () => {
    const plan = sandbox
      .workspace()
      .synth(
        onCluster((stack, cluster) => {
          new kit.Karpenter(stack, "Karpenter", { cluster, authMap: new kit.EksAuthMap(stack, "Auth", { cluster }) });
          new kit.EbsCsiDriver(stack, "Ebs", { cluster });
        }),
      )
      .plan();

    await expect(plan).rejects.toThrow("test/Karpenter: the cluster runs Auto Mode");
    await expect(plan).rejects.toThrow("test/Ebs: the cluster runs Auto Mode");
  });

  test("the load balancer controller leaves Services to Auto Mode, and another workspace can refer to it", async () => {
    const refers = sandbox.workspace();
    const reference = onCluster((stack, cluster) =>
      kit.LoadBalancerController.existing(stack, "Balancers", { cluster }),
    );
    await expect(refers.deploy(reference)).rejects.toThrow("the cluster has no ClusterRole");

    const irsa = {
      method: kit.IdentityMethod.IRSA,
      createOidcProvider: (await sandbox.aws.iam("ListOpenIDConnectProviders")).OpenIDConnectProviderList.length === 0,
    };
    await sandbox
      .workspace()
      .deploy(
        onCluster((stack, cluster) => new kit.LoadBalancerController(stack, "Balancers", { cluster, role: irsa })),
      );

    expect(await sandbox.cluster.kube.list("admissionregistration.k8s.io/v1/MutatingWebhookConfiguration")).toEqual([]);
    await refers.apply();
  });
});
