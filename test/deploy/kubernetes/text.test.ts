import { Fn, Lazy, Op, TerraformOutput, TerraformStack, Token } from "cdktf";
import fc from "fast-check";
import { EksAuthMap, EksConnection, HelmChart, Manifests } from "../../../lib";
import { hcl, local } from "../../../lib/terraform/expression";
import { role } from "../../auth/fixtures";
import { useSandbox, Workspace } from "../../sandbox";
import { expectSettled, LiveAwsAuth } from "../auth/support";
import { unknownUntilApply } from "../tokens";

const sandbox = useSandbox();

/** Marks where a real token stands, and is that token's value. */
const TOKEN = "«token»";
const PIECES = [
  ...["${x}", "$${x}", "%{ if }", "%%{", "${", "$", "%", "{", "}", "~}", "{{ .Values }}", "{{", "<no value>"],
  ...["DOMAIN\\user", "\\", "\\n", "\\u0024", '"', "'", "`", " ", "#", ": ", "- ", "//", "no", "007", "1e3", "null"],
  ...["é", "Ж", "日本語", "🙂", TOKEN, TOKEN, TOKEN],
];
const CONTROLS = ["\n", "\r\n", "\n---\n", "\t", "\b", "\u2028"];

const sample = (pieces: string[], numRuns: number) =>
  fc
    .sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }), { seed: 2024, numRuns })
    .map((parts) => parts.join(""));
const TEXTS = [...new Set([...PIECES, ...CONTROLS, ...sample([...PIECES, ...CONTROLS], 300)])];
const NAMES = [...new Set([...PIECES, ...sample(PIECES, 60)])];

const asMap = (texts: string[]) => Object.fromEntries(texts.map((text) => [text, [text]]));
let workspace: Workspace;

function textStack(stack: TerraformStack): void {
  const token = unknownUntilApply(stack, "Token", TOKEN);
  const withToken = (text: string) => text.split(TOKEN).join(token);
  const texts = asMap(TEXTS.map(withToken));
  const cluster = EksConnection.fromProviders(stack, "Cluster", sandbox.cluster.providers(stack));

  new TerraformOutput(stack, "attribute", { value: local(stack, "Texts", texts) });
  new TerraformOutput(stack, "expression", { value: hcl`${texts}` });
  new TerraformOutput(stack, "tokens", {
    value: Fn.jsonencode(
      hcl`${[
        Lazy.stringValue({ produce: () => `lazy "${token}"` }),
        hcl`2 * ${Token.asNumber(Op.add(1, 2))}`,
        Fn.upper(token),
        Fn.split(",", "a,b"),
        Token.nullValue(),
        `port ${Token.asNumber(Op.add(79, 1))} of ${token}`,
      ]}`,
    ),
  });

  const chart = { repository: sandbox.helmRepository.url, name: "echo" };
  new HelmChart(stack, "Echo", {
    cluster,
    name: "echo",
    namespace: "default",
    chart,
    values: { texts },
  });
  const revision = {
    apiVersion: "apps/v1",
    kind: "ControllerRevision",
    metadata: { name: "texts" },
    revision: 1,
    data: { texts, nextLine: "a\u0085b" },
  };
  new Manifests(stack, "Objects", { cluster, name: "objects", manifests: [revision] });
  new EksAuthMap(stack, "Auth", {
    cluster,
    roles: NAMES.map(withToken).map((name, index) => ({
      arn: role(`r${100 + index}`),
      username: name,
      groups: [name],
    })),
  });
}

beforeAll(async () => {
  workspace = sandbox.workspace();
  await workspace.deploy(textStack);
});

test("text beside tokens arrives unchanged in attributes and in expressions", () => {
  expect(workspace.outputs()).toMatchObject({ attribute: asMap(TEXTS), expression: asMap(TEXTS) });
});

test("every kind of token works inside an expression", () => {
  expect(JSON.parse(workspace.outputs().tokens)).toEqual([
    `lazy "${TOKEN}"`,
    6,
    TOKEN.toUpperCase(),
    ["a", "b"],
    null,
    `port 80 of ${TOKEN}`,
  ]);
});

test("text arrives unchanged in a chart's values", async () => {
  const { data } = await sandbox.cluster.kube.get("v1/ConfigMap", "default/echo");
  expect(JSON.parse(data.values).texts).toEqual(asMap(TEXTS));
});

test("text arrives unchanged in the keys and values of manifests", async () => {
  const { data } = await sandbox.cluster.kube.get("apps/v1/ControllerRevision", "default/texts");
  expect(data).toEqual({ texts: asMap(TEXTS), nextLine: "a\u0085b" });
});

test("text arrives unchanged in usernames and groups, and the next plan is empty", async () => {
  const roles = await new LiveAwsAuth(sandbox.cluster.kube).roles();
  expect(roles.map(({ username, groups }) => [username, groups])).toEqual(NAMES.map((name) => [name, [name]]));
  await expectSettled(workspace);
});
