import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { credentialArnIn, credspecFor } from "../../lib/gmsa/credential-spec/credspec";
import { readCredspec } from "../../lib/gmsa/credential-spec/credspec-file";
import { DOMAIN } from "./fixtures";

const SPEC = credspecFor("Büro01", DOMAIN);
const TEXT = `${JSON.stringify(SPEC, undefined, 4)}\n`.replaceAll("\n", "\r\n");
const BOM = "\uFEFF";

const folder = mkdtempSync(join(tmpdir(), "credspec-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer) {
  const file = join(folder, "spec.json");
  writeFileSync(file, content);
  return readCredspec(file);
}

test.each([
  ["UTF-8", TEXT],
  ["UTF-8 with a BOM", BOM + TEXT],
  ["UTF-16", Buffer.from(BOM + TEXT, "utf16le")],
  ["big-endian UTF-16", Buffer.from(BOM + TEXT, "utf16le").swap16()],
  ["keys in another case", TEXT.replace(/"\w+":/g, (key) => key.toLowerCase())],
  ["a list of one as its item", JSON.stringify({ ...SPEC, CmsPlugins: "ActiveDirectory" })],
  ["a null part", TEXT.replace('"GroupManaged', '"HostAccountConfig": null, "GroupManaged')],
])("reads a file saved with %s", (_, content) => {
  expect(read(content)).toEqual(SPEC);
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
  ["it is not JSON, which allows no comments", `// saved by hand\n${TEXT}`],
  ["it has 65537 bytes, and the limit is 65536.", " ".repeat(65537)],
  ["its content is not an object.", "[]"],
  [
    "apiVersion is not a field of a credential spec.",
    JSON.stringify({ apiVersion: "windows.k8s.io/v1", credspec: SPEC }),
  ],
  ["DomainJoinConfig.Sid is there twice, in different case.", TEXT.replace('"Sid"', '"SID": "x", "Sid"')],
  ["DomainJoinConfig.Sid is missing.", "{}"],
  ['CmsPlugins[0] "Other" is not a plugin for gMSA.', JSON.stringify({ ...SPEC, CmsPlugins: ["Other"] })],
  ["DomainJoinConfig.Guid is 5, which is not text.", TEXT.replace(`"${DOMAIN.guid}"`, "5")],
  ['DomainJoinConfig.Guid "none" is not a GUID.', TEXT.replace(DOMAIN.guid, "none")],
  [
    "ActiveDirectoryConfig.GroupManagedServiceAccounts names no account.",
    JSON.stringify({ ...SPEC, ActiveDirectoryConfig: {} }),
  ],
])("says that %s", (message, content) => {
  expect(() => read(content)).toThrow(`spec.json": ${message}`);
});
