import { Token } from "cdktf";
import { ManagedAddon, ManagedAddonProps, ServiceAccountRole } from "../../lib";
import { addressesOf, resourcesOf, testStack, warningsOf } from "../assertions";

const AGENT = "eks-pod-identity-agent";

function addonWith(props: Partial<ManagedAddonProps> = {}) {
  const { stack, cluster } = testStack();
  new ManagedAddon(stack, "Addon", { cluster, name: "vpc-cni", ...props });
  return { stack, cluster };
}

test("the Pod Identity agent has one address, whichever construct asks for it", () => {
  const addons = ({ stack, cluster }: ReturnType<typeof addonWith>, createAgentAddon: boolean) => {
    new ServiceAccountRole(stack, "Role", { cluster, namespace: "a", serviceAccount: "a", createAgentAddon });
    return addressesOf(stack).filter((address) => address.startsWith("aws_eks_addon."));
  };
  const implied = addons(testStack(), true);
  expect(implied).toHaveLength(1);
  expect([addons(addonWith({ name: AGENT }), false), addons(addonWith({ name: AGENT }), true)]).toEqual([
    implied,
    implied,
  ]);
});

test("takes a timeout, and by default keeps only the software that pods need for their network", () => {
  const resourceFor = (props: Partial<ManagedAddonProps>) => resourcesOf(addonWith(props).stack, "aws_eks_addon")[0];
  expect([{}, { name: "adot" }, { keepOnDestroy: false }].map((props) => resourceFor(props).preserve)).toEqual([
    true,
    false,
    false,
  ]);
  expect(resourceFor({ timeoutSeconds: 90 }).timeouts.update).toBe('${format("%ds", 90)}');
});

test("warns that adopting without a version can downgrade", () => {
  expect(warningsOf(addonWith({ adoptExisting: true }).stack)).toEqual([expect.stringContaining("which can be older")]);
  expect(warningsOf(addonWith({ adoptExisting: true, version: "v1.2.3-eksbuild.1" }).stack)).toEqual([]);
});

test("refuses a second add-on of one name, and a second role for its service account", () => {
  const { stack, cluster } = addonWith({ role: { serviceAccount: "aws-node" } });
  expect(() => new ManagedAddon(stack, "Second", { cluster, name: "vpc-cni" })).toThrow(
    "is already declared by prod/Addon.",
  );
  expect(
    () => new ServiceAccountRole(stack, "Role", { cluster, namespace: "kube-system", serviceAccount: "aws-node" }),
  ).toThrow("is already declared by prod/Addon.");
});

test.each<[Partial<ManagedAddonProps>, string]>([
  [{ name: "VPC CNI" }, 'name "VPC CNI" is not the name of an add-on.'],
  [{ name: Token.asString({}) }, "name is a token"],
  [{ version: "1.19.2" }, 'version "1.19.2" is not the version of an add-on.'],
  [{ version: "latest" }, 'version "latest" is not the version of an add-on.'],
  [{ configuration: "{}" as never }, "configuration is not a plain object."],
  [{ configuration: { env: new Map() } }, "configuration.env is a Map"],
  [{ role: {} as never }, "role.serviceAccount undefined is not a valid Kubernetes name."],
  [{ name: AGENT, role: { serviceAccount: "a" } }, `role is set, but "${AGENT}" always uses the node's role.`],
])("refuses %j", (props, message) => {
  expect(() => addonWith(props)).toThrow(`prod/Addon: ${message}`);
});
