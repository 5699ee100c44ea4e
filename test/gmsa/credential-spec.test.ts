import { join } from "node:path";
import { Token } from "cdktf";
import { GmsaCredentialSpec, GmsaCredentialSpecProps, GmsaWebhook } from "../../lib";
import { resourcesOf, testStack, objectsOf, warningsOf } from "../assertions";
import { upstreamPath } from "../sandbox/support/paths";
import { violationsOf } from "../upstream-crd";
import { testIf } from "../test-if";
import { DOMAIN } from "./fixtures";

const FILE = join(__dirname, "../../examples/gmsa/corp_webapp01.json");
const SECRET = "arn:aws:secretsmanager:us-east-1:111122223333:secret:gmsa/login-AbC123";
const PARAMETER = "arn:aws-us-gov:ssm:us-gov-west-1:111122223333:parameter/gmsa/login";

function specWith(props: Partial<GmsaCredentialSpecProps> = {}) {
  const { stack, cluster } = testStack();
  const webhook = new GmsaWebhook(stack, "Gmsa", { cluster });
  const spec = new GmsaCredentialSpec(stack, "Spec", {
    webhook,
    name: "app",
    accountName: "WebApp01$",
    domain: DOMAIN,
    ...props,
  });
  return { stack, spec, object: () => objectsOf(stack, "gmsa-spec-app")[0] };
}

test("typed fields give the spec that New-CredentialSpec would", () => {
  expect(specWith().object()).toEqual(specWith({ file: FILE, accountName: undefined, domain: undefined }).object());
});

test("a manifest gives the same spec, with a warning if it has another name", () => {
  const manifest = { file: join(__dirname, "gmsa-cred-spec-webapp01.yml"), accountName: undefined, domain: undefined };
  const { stack, object } = specWith(manifest);
  expect(object()).toEqual(specWith().object());
  expect(warningsOf(stack)).toEqual([
    expect.stringContaining('file names the spec "webapp01", but it is created as "app"'),
  ]);
  expect(warningsOf(specWith({ ...manifest, name: "webapp01" }).stack)).toEqual([]);
});

test("a child domain names its forest", () => {
  const { credspec } = specWith({ domain: { ...DOMAIN, forestName: "example.com" } }).object();
  expect(credspec.DomainJoinConfig).toMatchObject({ DnsTreeName: "example.com", DnsName: "corp.example.com" });
});

test("grants share one role, which names only this spec", () => {
  const { stack, spec } = specWith();
  spec.grantUse("A", { namespace: "a", serviceAccount: "app" });
  spec.grantUse("B", { namespace: "b", serviceAccount: "app" });

  const roles = resourcesOf(stack, "kubernetes_cluster_role_v1").filter(
    ({ metadata }) => metadata.name === "gmsa:app:use",
  );
  expect(roles).toMatchObject([{ rule: [{ resource_names: ["app"], verbs: ["use"] }] }]);
  expect(resourcesOf(stack, "kubernetes_role_binding_v1")).toHaveLength(2);
});

test.each([
  [SECRET, "secretsmanager:GetSecretValue", "SecretARN"],
  [PARAMETER, "ssm:GetParameters", "PARAMETER_ARN"],
])("nodes may read just %s", (credentialArn, action, context) => {
  const { stack, spec } = specWith({ credentialArn });
  spec.grantReadCredentials("Nodes", "windows-nodes");

  const [{ policy }] = resourcesOf(stack, "aws_iam_role_policy");
  expect(policy).toContain(`"Action" = "${action}", "Resource" = "${credentialArn}"`);
  expect(policy).toContain(`"kms:EncryptionContext:${context}" = "${credentialArn}"`);
});

test.each<[Partial<GmsaCredentialSpecProps>, string]>([
  [{ name: "WebApp01" }, 'name "WebApp01" is not a valid Kubernetes name.'],
  [{ accountName: "CORP\\app" }, 'accountName "CORP\\\\app" is not a gMSA\'s name.'],
  [{ accountName: "SixteenLettersXX" }, 'accountName "SixteenLettersXX" is not a gMSA\'s name.'],
  [{ domain: { ...DOMAIN, sid: "S-1-5-21-1-2" } }, 'domain.sid "S-1-5-21-1-2" is not a domain\'s SID.'],
  [{ domain: { ...DOMAIN, guid: `{${DOMAIN.guid}}` } }, `domain.guid "{${DOMAIN.guid}}" is not a GUID.`],
  [{ domain: { ...DOMAIN, dnsName: "DC=corp" } }, 'domain.dnsName "DC=corp" is not a DNS name.'],
  [
    { domain: { ...DOMAIN, netBiosName: DOMAIN.dnsName } },
    'domain.netBiosName "corp.example.com" is not a NetBIOS name.',
  ],
  [{ credentialArn: "gmsa/login" }, 'credentialArn "gmsa/login" is not the ARN of a Secrets Manager secret'],
  [{ domain: undefined }, "the account is described by file, or by accountName and domain together."],
  [{ file: FILE }, "the account is described by file, or by accountName and domain together."],
  [{ file: "/absent.json", accountName: undefined, domain: undefined }, 'file "/absent.json": it does not exist.'],
])("refuses %j", (props, message) => {
  expect(() => specWith(props)).toThrow(`prod/Spec: ${message}`);
});

test("refuses a grant that is not well formed", () => {
  const { spec } = specWith();
  const user = { namespace: "a", serviceAccount: "app" };
  spec.grantUse("A", user);

  expect(() => spec.grantUse("A", user)).toThrow('grantUse already has the id "A".');
  expect(() => spec.grantUse("a/b", user)).toThrow('the id "a/b" of grantUse is not valid.');
  expect(() => spec.grantUse(Token.asString({}), user)).toThrow(
    "the id of grantUse is a token, but it names a resource.",
  );
  expect(() => spec.grantReadCredentials("Nodes", "nodes")).toThrow("Set credentialArn.");
  expect(() => specWith({ credentialArn: SECRET }).spec.grantReadCredentials("Nodes", "arn:aws:iam::1:role/x")).toThrow(
    "is not an IAM role's name.",
  );
});

const upstreamCrd = upstreamPath("windows-gmsa/gmsacredentialspecs.crd.yaml");
testIf(upstreamCrd)("a domainless spec passes upstream's CRD", () => {
  expect(violationsOf(specWith({ credentialArn: SECRET }).object(), upstreamCrd!)).toEqual([]);
});
