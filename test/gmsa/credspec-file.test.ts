import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { credentialArnIn, credspecFor } from "../../lib/gmsa/credential-spec/credspec";
import { readCredspec } from "../../lib/gmsa/credential-spec/credspec-file";
import { DOMAIN } from "./fixtures";

const SPEC = credspecFor("Büro01", DOMAIN);
const TEXT = `${JSON.stringify(SPEC, undefined, 4)}\n`.replaceAll("\n", "\r\n");
const MANIFEST = {
  apiVersion: "windows.k8s.io/v1",
  kind: "GMSACredentialSpec",
  metadata: { name: "app" },
  credspec: SPEC,
};
const YAML = stringify(MANIFEST, { indentSeq: false }).replaceAll("\n", "\r\n");
const BOM = "\uFEFF";

const folder = mkdtempSync(join(tmpdir(), "credspec-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer) {
  const file = join(folder, "spec.json");
  writeFileSync(file, content);
  return readCredspec(file).credspec;
}

test.each([
  ["UTF-8", TEXT],
  ["UTF-8 with a BOM", BOM + TEXT],
  ["UTF-16", Buffer.from(BOM + TEXT, "utf16le")],
  ["big-endian UTF-16", Buffer.from(BOM + TEXT, "utf16le").swap16()],
  ["keys in another case", TEXT.replace(/"\w+":/g, (key) => key.toLowerCase())],
  ["a list of one as its item", JSON.stringify({ ...SPEC, CmsPlugins: "ActiveDirectory" })],
  ["tabs and an escaped letter", JSON.stringify(SPEC, undefined, "\t").replaceAll("ü", "\\u00fc")],
  ["a manifest around it, in JSON", JSON.stringify(MANIFEST)],
  ["a manifest around it, in YAML", YAML],
  [
    "a manifest in UTF-16, with comments and empty documents",
    Buffer.from(`${BOM}# gMSA\r\n---\r\n${YAML}---\r\n`, "utf16le"),
  ],
  ["a manifest's keys in another case", YAML.replace("kind", "Kind").replace("credspec", "CredSpec")],
  ["a null part", TEXT.replace('"GroupManaged', '"HostAccountConfig": null, "GroupManaged')],
])("reads a file saved with %s", (_, content) => {
  expect(read(content)).toEqual(SPEC);
});

test.each(["007", "1e3", "NO", "true"])("an account named %s stays text in YAML", (name) => {
  expect(read(YAML.replaceAll("Büro01", name))).toEqual(credspecFor(name, DOMAIN));
});

test("finds the login's ARN in a domainless file, as written for EKS or for ECS", () => {
  for (const PluginInput of ['{"credentialArn": "arn:login"}', { CredentialArn: "arn:login" }]) {
    const HostAccountConfig = { PortableCcgVersion: 1, PluginInput };
    const spec = read(
      JSON.stringify({ ...SPEC, ActiveDirectoryConfig: { ...SPEC.ActiveDirectoryConfig, HostAccountConfig } }),
    );
    expect([credentialArnIn(spec), spec.ActiveDirectoryConfig.HostAccountConfig?.PortableCcgVersion]).toEqual([
      "arn:login",
      "1",
    ]);
  }
});

test.each([
  ["it is empty.", `${BOM}\r\n`],
  ["it is neither UTF-8, nor UTF-16 with a byte order mark.", Buffer.from(TEXT, "latin1")],
  ["it is neither UTF-8, nor UTF-16 with a byte order mark.", Buffer.from("{}", "utf16le")],
  ["it is neither JSON, which allows no comments", `// saved by hand\n${TEXT}`],
  ["it has 65537 bytes, and the limit is 65536.", " ".repeat(65537)],
  ["its content is not an object.", "[]"],
  ['it is a manifest of the kind "ConfigMap".', YAML.replace("GMSACredentialSpec", "ConfigMap")],
  ["credspec is not an object.", YAML.replace("credspec", "spec")],
  ["credspec.Other is not a field of a credential spec.", `${YAML}  Other: 1`],
  ["it has 2 documents. Keep only the GMSACredentialSpec", `${YAML}---\nkind: ClusterRole`],
  ["it is neither JSON, which allows no comments, nor YAML (", TEXT.slice(0, -9)],
  ["DomainJoinConfig.Sid is there twice, in different case.", TEXT.replace('"Sid"', '"SID": "x", "Sid"')],
  ["DomainJoinConfig.Sid is missing.", "{}"],
  ['CmsPlugins[0] "Other" is not a plugin for gMSA.', JSON.stringify({ ...SPEC, CmsPlugins: ["Other"] })],
  ["DomainJoinConfig.Guid is [], which is not text.", TEXT.replace(`"${DOMAIN.guid}"`, "[]")],
  ['DomainJoinConfig.Guid "none" is not a GUID.', TEXT.replace(DOMAIN.guid, "none")],
  [
    "ActiveDirectoryConfig.GroupManagedServiceAccounts names no account.",
    JSON.stringify({ ...SPEC, ActiveDirectoryConfig: {} }),
  ],
])("says that %s", (message, content) => {
  expect(() => read(content)).toThrow(`spec.json": ${message}`);
});
