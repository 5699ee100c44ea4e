import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { CertManager, EcrPullThroughCache, GmsaWebhook, SignerCa } from "../../lib";
import { nullResource } from "../../lib/terraform/ordering";
import { addressesOf, resourcesOf, testStack, valuesOf, warningsOf } from "../assertions";
import { WORKLOAD } from "../kubernetes/workload";
import { upstreamPath } from "../sandbox/support/paths";
import { testIf } from "../test-if";

const releasesOf = (stack: Parameters<typeof resourcesOf>[0]) =>
  resourcesOf(stack, "helm_release").filter(({ name }) => name === "cert-manager");

test("signers share one cert-manager, at a pinned version and with its CRDs", () => {
  const { stack, cluster } = testStack();
  new SignerCa(stack, "A", { cluster, name: "a" });
  new SignerCa(stack, "B", { cluster, name: "b" });

  expect(releasesOf(stack)).toMatchObject([{ repository: "oci://quay.io/jetstack/charts", version: "v1.21.1" }]);
  expect(valuesOf(stack, "cert-manager")).toMatchObject([{ crds: { enabled: true } }]);
});

test("it has the same address whether it is declared or implied", () => {
  const [implied, declared] = [testStack(), testStack()];
  new CertManager(declared.stack, "Mine", { cluster: declared.cluster });
  for (const { stack, cluster } of [implied, declared]) new SignerCa(stack, "Signer", { cluster, name: "a" });

  expect(addressesOf(declared.stack)).toEqual(addressesOf(implied.stack));
});

test("a second one is refused, and so is one that comes after a signer", () => {
  const { stack, cluster } = testStack();
  new CertManager(stack, "First", { cluster });
  expect(() => CertManager.existing(stack, "Second", { cluster })).toThrow(
    "prod/Second: a cluster has one cert-manager, and prod/First is that one.",
  );

  const late = testStack();
  new SignerCa(late.stack, "Signer", { cluster: late.cluster, name: "a" });
  expect(() => new CertManager(late.stack, "Late", { cluster: late.cluster })).toThrow(
    "Declare this CertManager before any SignerCa or GmsaWebhook.",
  );
});

test("the user's values win, and their feature gates stay beside ours", () => {
  const { stack, cluster } = testStack();
  const values = { featureGates: "Other=true", webhook: { securePort: 9443 }, podLabels: { team: "${x}" } };
  new CertManager(stack, "CertManager", { cluster, fargate: true, values });
  new SignerCa(stack, "Signer", { cluster, name: "a", signRequests: true });

  expect(valuesOf(stack, "cert-manager")[0]).toMatchObject({
    featureGates: "Other=true,ExperimentalCertificateSigningRequestControllers=true",
    webhook: { securePort: 9443 },
    podLabels: { team: '${"$"}{x}' },
  });
});

test("a CA goes where cert-manager reads it", () => {
  const { stack, cluster } = testStack();
  new CertManager(stack, "CertManager", { cluster, namespace: "pki", values: { clusterResourceNamespace: "roots" } });
  expect(new SignerCa(stack, "Signer", { cluster, name: "a" }).release.namespaceInput).toBe("roots");
});

test("an existing one is not installed, and cannot be given a feature gate", () => {
  const { stack, cluster } = testStack();
  CertManager.existing(stack, "Theirs", { cluster });
  new SignerCa(stack, "Signer", { cluster, name: "a", signRequests: true });

  expect(releasesOf(stack)).toEqual([]);
  expect(warningsOf(stack)).toEqual([
    expect.stringContaining("prod/Theirs: signRequests cannot change a cert-manager"),
  ]);
});

test("a webhook's mirrors reach the cert-manager that its signer has already made", () => {
  const { stack, cluster } = testStack();
  const signer = new SignerCa(stack, "Signer", { cluster, name: "a" });
  const quay = new EcrPullThroughCache(stack, "Quay", { upstreamRegistry: "quay.io", prefix: "quay" });
  new GmsaWebhook(stack, "Gmsa", { cluster, signer, imageMirrors: [quay] });

  expect(valuesOf(stack, "cert-manager")[0].webhook.image.repository).toMatch(/^\$\{aws_ecr_repository\.Quay_/);
  expect(releasesOf(stack)[0].depends_on).toContainEqual(expect.stringContaining("local.Quay_Ready"));
});

describe("an implied one waits for", () => {
  const waitsFor = (stack: Parameters<typeof resourcesOf>[0]) =>
    releasesOf(stack)[0].depends_on.filter((address: string) => !address.includes("Cluster_Ready"));

  test("what the webhook or signer that implies it waits for", () => {
    for (const type of [GmsaWebhook, SignerCa]) {
      const { stack, cluster } = testStack();
      new type(stack, "User", { cluster, name: "a", dependsOn: [nullResource(stack, "Eks")] });
      expect(new Set(waitsFor(stack))).toEqual(new Set(["null_resource.Eks"]));
    }
  });

  test("what a later one waits for, unless that could be a cycle", () => {
    const { stack, cluster } = testStack();
    const eks = nullResource(stack, "Eks");
    const signer = new SignerCa(stack, "Signer", { cluster, name: "a" });
    new GmsaWebhook(stack, "Gmsa", {
      cluster,
      signer,
      dependsOn: [eks, nullResource(stack, "Later", { dependsOn: [signer] })],
    });
    expect(waitsFor(stack)).toEqual(["null_resource.Eks"]);
  });

  test("nothing more once it is declared", () => {
    const { stack, cluster } = testStack();
    const eks = nullResource(stack, "Eks");
    new CertManager(stack, "CertManager", { cluster });
    new GmsaWebhook(stack, "Gmsa", { cluster, dependsOn: [eks] });
    expect(waitsFor(stack)).toEqual([]);
  });
});

const schemaFile = upstreamPath("cert-manager/values.schema.json");
testIf(schemaFile)("every value that we set passes upstream's schema", () => {
  const { stack, cluster } = testStack();
  const quay = new EcrPullThroughCache(stack, "Quay", { upstreamRegistry: "quay.io", prefix: "quay" });
  const props = { cluster, ...WORKLOAD, fargate: true, imageMirrors: [quay], clusterResourceNamespace: "roots" };
  new CertManager(stack, "CertManager", { ...props, keepCrdsOnDestroy: false }).enableRequestSigning();
  const validate = new Ajv({ strict: false }).compile(JSON.parse(readFileSync(schemaFile!, "utf8")));
  const [values] = valuesOf(stack, "cert-manager");

  expect([validate(values), validate.errors]).toEqual([true, null]);
  expect(validate({ ...values, misspelt: true })).toBe(false);
});
