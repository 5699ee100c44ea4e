import { parseAllDocuments } from "yaml";
import { NO_BREAK_SPACE } from "../../kubernetes/go-yaml";
import { InputError } from "../../terraform/errors";
import { isPlainMap } from "../../terraform/escaping";
import { readTextFile } from "../../terraform/files";
import { Rule, satisfies } from "../../terraform/validation";
import { CREDSPEC_SCHEMA, Schema } from "../crd";
import { KIND } from "../names";
import { ACCOUNT_NAME, Credspec, DOMAIN_NAME, GUID, NETBIOS_NAME, SID } from "./credspec";

/** Kubernetes refuses a pod with a larger spec. */
const MAX_BYTES = 64 * 1024;
const ADVICE = "Use the file as New-CredentialSpec saves it, or a GMSACredentialSpec manifest.";

const PLUGIN: Rule = { pattern: /^ActiveDirectory$/i, problem: 'is not a plugin for gMSA. Use "ActiveDirectory".' };

const DOMAIN_RULES: Record<string, Rule> = {
  Sid: SID,
  MachineAccountName: ACCOUNT_NAME,
  Guid: GUID,
  DnsTreeName: DOMAIN_NAME,
  DnsName: DOMAIN_NAME,
  NetBiosName: NETBIOS_NAME,
};

export interface CredspecFile {
  readonly credspec: Credspec;
  /** The object's name, if the file is a manifest. */
  readonly name?: unknown;
}

/** Reads what `New-CredentialSpec` saves, or a `GMSACredentialSpec` manifest, in any of PowerShell's encodings. */
export function readCredspec(file: string): CredspecFile {
  try {
    const text = readTextFile(file, MAX_BYTES, (problem) => {
      throw new InputError(`it ${problem}`);
    });
    const document = parseOne(text);
    const kind = fieldOf(document, "kind");
    if (kind !== undefined && String(kind).toLowerCase() !== KIND.toLowerCase()) {
      throw new InputError(`it is a manifest of the kind ${JSON.stringify(kind)}. Use a ${KIND} manifest.`);
    }
    const isManifest = (kind ?? fieldOf(document, "credspec")) !== undefined;
    const content = isManifest ? fieldOf(document, "credspec") : document;
    const credspec = conform(content, CREDSPEC_SCHEMA, isManifest ? "credspec" : "") as Partial<Credspec>;
    checkFields(credspec);
    return {
      credspec: { ...credspec, CmsPlugins: ["ActiveDirectory"] } as Credspec,
      name: fieldOf(fieldOf(document, "metadata"), "name"),
    };
  } catch (error) {
    throw error instanceof InputError ? new InputError(`file "${file}": ${error.message}`) : error;
  }
}

/** JSON is YAML too. Every field of a spec is text, so an account named 007 or NO is read as it is written. */
function parseOne(text: string): unknown {
  const options = { schema: "failsafe", customTags: ["null" as const], uniqueKeys: false, logLevel: "error" as const };
  const documents = parseAllDocuments(text, options).map((document) => {
    try {
      if (document.errors.length > 0) throw document.errors[0];
      return document.toJS();
    } catch (error) {
      const cause = NO_BREAK_SPACE.test(text)
        ? "it has a no-break space"
        : (error as Error).message.replace(/:?\n.*/s, "");
      throw new InputError(`it is neither JSON, which allows no comments, nor YAML (${cause}). ${ADVICE}`);
    }
  });
  const filled = documents.filter((document) => document !== null);
  if (filled.length === 0) throw new InputError(`it is empty. ${ADVICE}`);
  if (filled.length > 1) {
    throw new InputError(`it has ${filled.length} documents. Keep only the ${KIND}, and use grantUse for its RBAC.`);
  }
  return filled[0];
}

function fieldOf(value: unknown, lowercaseName: string): unknown {
  return Object.entries(isPlainMap(value) ? value : {}).find(([key]) => key.toLowerCase() === lowercaseName)?.[1];
}

/** Gives each key the schema's spelling, since PowerShell ignores case and the API server drops what differs. */
function conform(value: unknown, schema: Schema, path: string): unknown {
  switch (schema.type) {
    case "string":
      if (typeof value === "string") return value;
      // AWS's guide for ECS writes this as an object.
      if (path.endsWith(".PluginInput")) return JSON.stringify(value);
      throw new InputError(`${path} is ${JSON.stringify(value)}, which is not text. ${ADVICE}`);
    case "array":
      // PowerShell turns a list of one into its item.
      return [value].flat().map((item, index) => conform(item, schema.items, `${path}[${index}]`));
    case "object":
      if (!isPlainMap(value)) throw new InputError(`${path || "its content"} is not an object. ${ADVICE}`);
      return conformFields(value, schema.properties, path && `${path}.`);
  }
}

function conformFields(value: object, fields: Record<string, Schema>, prefix: string): Record<string, unknown> {
  const names = Object.keys(fields);
  const conformed: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(value)) {
    const name = names.find((known) => known.toLowerCase() === key.toLowerCase());
    if (name === undefined) {
      throw new InputError(`${prefix}${key} is not a field of a credential spec. Use only ${names.join(", ")}.`);
    }
    if (name in conformed) throw new InputError(`${prefix}${name} is there twice, in different case. Keep one.`);
    if (item !== null) conformed[name] = conform(item, fields[name], prefix + name);
  }
  return conformed;
}

function checkFields({ CmsPlugins = [], DomainJoinConfig, ActiveDirectoryConfig }: Partial<Credspec>): void {
  CmsPlugins.forEach((plugin, index) => checkField(`CmsPlugins[${index}]`, plugin, PLUGIN));
  for (const [field, rule] of Object.entries(DOMAIN_RULES)) {
    checkField(`DomainJoinConfig.${field}`, DomainJoinConfig?.[field], rule);
  }
  const path = "ActiveDirectoryConfig.GroupManagedServiceAccounts";
  const accounts = ActiveDirectoryConfig?.GroupManagedServiceAccounts ?? [];
  if (accounts.length === 0) throw new InputError(`${path} names no account. ${ADVICE}`);
  for (const [index, { Name, Scope }] of accounts.entries()) {
    checkField(`${path}[${index}].Name`, Name, ACCOUNT_NAME);
    if (!satisfies(Scope, NETBIOS_NAME)) checkField(`${path}[${index}].Scope`, Scope, DOMAIN_NAME);
  }
}

function checkField(path: string, value: string | undefined, rule: Rule): void {
  if (value === undefined) throw new InputError(`${path} is missing. ${ADVICE}`);
  if (!satisfies(value, rule)) throw new InputError(`${path} ${JSON.stringify(value)} ${rule.problem}`);
}
