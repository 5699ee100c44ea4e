import { TerraformResource, TerraformStack, Testing, Token } from "cdktf";
import * as kit from "../../lib";
import { resourcesOf, synthesize, testStack } from "../assertions";
import { broadStack } from "../promises/broad-stack";

const REQUIRED = {
  CertManager: {},
  GmsaWebhook: {},
  AwsIamRoleController: { image: "ghcr.io/example/controller:v1" },
  TeleportCluster: { teleportClusterName: "teleport.example.org" },
  TeleportOperator: { teleportAddress: "auth.example.org:3025", token: "operator" },
};

describe.each([
  ["CertManager", "quay.io", 5],
  ["GmsaWebhook", "registry.k8s.io", 1],
  ["AwsIamRoleController", "ghcr.io", 1],
  ["TeleportCluster", "public.ecr.aws", 2],
  ["TeleportOperator", "public.ecr.aws", 1],
] as const)("%s", (type, upstreamRegistry, imageCount) => {
  const make = (options: any, { stack, cluster } = testStack()) =>
    new kit[type](stack, "Addon", { cluster, ...REQUIRED[type], ...options });

  test("pulls every image from its mirror, waits for the mirror, and takes a timeout", () => {
    const context = testStack();
    const credentialArn =
      upstreamRegistry === "ghcr.io"
        ? "arn:aws:secretsmanager:us-east-1:111122223333:secret:ecr-pullthroughcache/a-AbC123"
        : undefined;
    const mirror = new kit.EcrPullThroughCache(context.stack, "Mirror", {
      upstreamRegistry,
      prefix: "mirror",
      credentialArn,
    });
    const release = make({ imageMirrors: [mirror], timeoutSeconds: 77 }, context).node.defaultChild as any;

    const locals = JSON.stringify(synthesize(context.stack).locals);
    expect(new Set(locals.match(/aws_ecr_repository\.[\w-]+\.repository_url/g)).size).toBe(imageCount);
    expect(resourcesOf(context.stack, "helm_release").find(({ name }) => name === release.nameInput)).toMatchObject({
      timeout: 77,
      depends_on: expect.arrayContaining([expect.stringContaining("Mirror_Ready")]),
    });
  });

  test.each([
    [{ timeoutSeconds: 0 }, "timeoutSeconds 0 is out of range."],
    [{ nodeSelector: { "kubernetes.io/os": "windows" } }, 'nodeSelector asks for the OS "windows"'],
    [{ tolerations: Token.asList({}) }, "tolerations is a token as a whole."],
    [{ resources: { request: { cpu: "1" } } }, "resources.request is unknown. Use requests or limits."],
    [{ resources: { limits: { memory: "1GB" } } }, 'resources.limits.memory "1GB" is not a Kubernetes quantity.'],
  ])("refuses %j", (options, message) => {
    expect(() => make(options)).toThrow(`prod/Addon: ${message}`);
  });
});

test("every construct that makes a resource has the main one as its defaultChild", () => {
  const stack = new TerraformStack(Testing.app(), "test");
  broadStack(kit, stack);
  const types = new Set<unknown>(Object.values(kit));
  const without = stack.node
    .findAll()
    .filter(
      (construct) => types.has(construct.constructor) && !(construct.node.defaultChild instanceof TerraformResource),
    );
  // These make no resource, or several of equal rank.
  expect(without.map(({ constructor }) => constructor.name)).toEqual([
    "EksConnection",
    "HelmfileReleaseSet",
    "DeployerPolicy",
  ]);
});
