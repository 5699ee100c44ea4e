import * as kit from "../../lib";
import { testStack, warningsOf } from "../assertions";
import { role } from "../auth/fixtures";

type Declare = (context: ReturnType<typeof testStack>, extra: any) => unknown;

const pod = { namespace: "web", serviceAccount: "app" };
const teleportRole: Declare = ({ stack, cluster }, props) => {
  const { operator } = new kit.TeleportCluster(stack, "Teleport", {
    cluster,
    teleportClusterName: "a.org",
    storageClassName: "gp2",
  });
  return new kit.TeleportRole(stack, "It", { operator, name: "dev", ...props });
};

const PLACES = {
  rule: ({ stack }, extra) =>
    new kit.EcrRepository(stack, "It", { name: "app", lifecycleRules: [{ maxImageCount: 2, ...extra }] }),
  accessPolicy: ({ stack, cluster }, extra) =>
    new kit.EksAuthMap(stack, "It", {
      cluster,
      mode: kit.AuthMode.API,
      roles: [{ arn: role("dev"), accessPolicies: [{ policy: "AmazonEKSEditPolicy", ...extra }] }],
    }),
  statement: ({ stack, cluster }, extra) =>
    new kit.ServiceAccountRole(stack, "It", {
      cluster,
      ...pod,
      statements: [{ actions: ["s3:*"], resources: ["*"], ...extra }],
    }),
  role: ({ stack, cluster }, extra) => new kit.ServiceAccountRole(stack, "It", { cluster, ...pod, ...extra }),
  controller: ({ stack, cluster }, extra) =>
    new kit.AwsIamRoleController(stack, "It", { cluster, image: "a/b:1", ...extra }),
  map: ({ stack, cluster }, extra) => new kit.EksAuthMap(stack, "It", { cluster, ...extra }),
  manifests: ({ stack, cluster }, extra) => new kit.Manifests(stack, "It", { cluster, name: "it", ...extra }),
  signer: ({ stack, cluster }, extra) => new kit.SignerCa(stack, "It", { cluster, name: "it", ...extra }),
  helmfile: ({ stack, cluster }, extra) =>
    new kit.HelmfileReleaseSet(stack, "It", { cluster, file: "helmfile.yaml", ...extra }),
  policy: ({ stack }, extra) => new kit.DeployerPolicy(stack, "It", extra),
  teleportRole,
} satisfies Record<string, Declare>;

const pods = { kind: "pods", namespace: "*", verbs: ["*"] };

test.each<[keyof typeof PLACES, object, string]>([
  ["rule", { tagPrefixList: ["preview"] }, "tagPrefixes"],
  ["rule", { tag_pattern_list: ["pr-*"] }, "tagPatterns"],
  ["rule", { tagPrefix: "preview" }, "tagPrefixes"],
  ["rule", { tagStatus: "UNTAGGED" }, "tagPrefixes or tagPatterns or untagged"],
  ["rule", { unTagged: true }, "untagged"],
  ["accessPolicy", { accessScope: { type: "namespace", namespaces: ["web"] } }, "namespaces"],
  ["accessPolicy", { namespace: "web" }, "namespaces"],
  ["statement", { effect: "Deny" }, "deny"],
  ["statement", { Effect: "DENY" }, "deny"],
  ["statement", { condition: { Bool: { a: ["true"] } } }, "conditions"],
  ["role", { permissionsBoundaryArn: "arn" }, "permissionsBoundary"],
  ["controller", { permissionBoundary: "arn" }, "permissionsBoundary"],
  ["controller", { keepCrds: true }, "keepCrdsOnDestroy"],
  ["map", { revoked: [role("leaver")] }, "revoke"],
  ["manifests", { keepOnDestory: true }, "keepOnDestroy"],
  ["signer", { allowedNamespace: ["web"] }, "allowedNamespaces"],
  ["helmfile", { selector: "tier=web" }, "selectors"],
  ["policy", { readOnly: true }, "planOnly"],
  ["teleportRole", { deny: { node_labels: { env: ["prod"] } } }, "nodeLabels"],
  ["teleportRole", { allow: { kubernetes_resources: [pods] } }, "kubernetesResources"],
  ["teleportRole", { allow: { kubernetesResources: [{ ...pods, resourceNames: ["a"] }] } }, "name"],
  ["teleportRole", { allow: { rules: [{ resources: ["session"], verbs: ["read"], condition: "false" }] } }, "where"],
  ["teleportRole", { options: { max_session_ttl: "1h" } }, "maxSessionTtl"],
])("in a %s, %j is refused in favour of %s", (place, extra, ours) => {
  expect(() => PLACES[place](testStack(), extra)).toThrow(new RegExp(`^prod/It: \\S+ is unknown, .* Use ${ours}\\.$`));
});

test.each<[keyof typeof PLACES, object]>([
  ["rule", { rulePriority: 1 }],
  ["rule", { tagStatus: "any" }],
  ["rule", { tagStatus: "tagged", tagPatterns: ["v*"] }],
  ["accessPolicy", { accessScope: { type: "cluster" } }],
  ["statement", { effect: "Allow" }],
  ["statement", { effect: "Deny", deny: true }],
  ["statement", { sid: "Read" }],
  ["teleportRole", { allow: { login: ["root"] } }],
])("in a %s, %j gave the right result, and is only a warning", (place, extra) => {
  const context = testStack();
  PLACES[place](context, extra);
  expect(warningsOf(context.stack)).toEqual([expect.stringMatching(/^prod\/It: \S+ is unknown, and has no effect\./)]);
});

test("props that are spread from a shared object give no warning", () => {
  const context = testStack();
  PLACES.role(context, { team: "web", name: "app", keep: true });
  expect(warningsOf(context.stack)).toEqual([]);
});
