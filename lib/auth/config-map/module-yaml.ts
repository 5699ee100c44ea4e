import { Construct } from "constructs";
import { hcl, local, nonsensitive, replaceMatches } from "../../terraform/expression";
import { MAX_MODULE_YAML_LENGTH, TOO_LARGE } from "./limits";
import { RECORD_PREFIX } from "./record";

/** Terraform expressions. Each row has the `source` that an error should name. */
export interface ModuleYaml {
  /** Rows of `{ source, list, arn, username, groups }`, whose values are not checked yet. */
  readonly mappings: string;
  /** Rows of `{ source, id }`. */
  readonly accounts: string;
  /** A list of messages. */
  readonly problems: string;
  /** Raises the YAML parser's own error, which has the line. Otherwise it is true. */
  readonly parses: string;
  /** The sources of the items that hold an ownership record. */
  readonly dumpsOfManagedMaps: string;
}

export const SECTIONS = ["mapRoles", "mapUsers", "mapAccounts"];
const ENTRY_KEYS = ["rolearn", "userarn", "username", "groups"];
/** What surrounds the data in a manifest, and in the resource that v17 of the module outputs. */
const ENVELOPE = ["apiVersion", "kind", "metadata", "data", "binaryData", "binary_data", "immutable", "id"];

/** Stands for the section of a document that is a bare list of entries. */
const BARE_LIST = "list";
/** Stand for a failed parse and for the end of a document. YAML text cannot hold this character. */
const UNREADABLE = "\u0001";
const SEPARATOR = "\u0001";

const DOCUMENT_BOUNDARY = /^(---|\.\.\.)[ \t]*(#.*)?\r?$/m;
/** A line that is no comment or directive. `yamldecode` fails on text without one. */
const CONTENT = /^[ \t]*[^\s#%]/m;
/** A section with no entries, in each of its spellings. */
export const BLANK_SECTION = /^(\s|#.*|---|""|''|null|~)*$/;
const SECTION_KEY = /^[ \t]*["']?(mapRoles|mapUsers|mapAccounts)["']?[ \t]*:/m;
const ARN_KEY = /^[ \t-]*["']?(?:role|user)arn["']?[ \t]*:/im;
const DIGITS = /["']?\b(\d+)\b["']?/;

/** Keeps the leading zeros of account ids, which YAML would read as numbers. */
function withQuotedDigits(text: string): string {
  return replaceMatches(text, DIGITS, '"$1"');
}

/** The YAML documents in a text, without the empty ones. */
export function documentsIn(text: string): string {
  const parts = hcl`split(${SEPARATOR}, ${replaceMatches(text, DOCUMENT_BOUNDARY, SEPARATOR)})`;
  return hcl`[for part in ${parts} : part if can(regex(${CONTENT}, part))]`;
}

/** JSON first, since YAML refuses the surrogate pairs that JSON writers escape emoji with. */
function decoded(text: string): string {
  return hcl`try(jsondecode(${text}), yamldecode(${text}), ${UNREADABLE})`;
}

/**
 * Reads module YAML in Terraform, so that a literal and a token have one reader.
 *
 * No step fails by itself. What it cannot read is left for `problems`, which can name the item.
 */
export function readModuleYaml(parent: Construct, items: string): ModuleYaml {
  const scope = new Construct(parent, "Yaml");
  const step = (id: string, value: string): string => local(scope, id, value);

  const texts = step(
    "Texts",
    hcl`[for index, item in ${nonsensitive(items)} : {
      source = format("moduleYaml[%d]", index),
      text = item == null ? "" : trimprefix(try(tostring(item), jsonencode(item)), "\uFEFF")
    }]`,
  );
  const oversized = step(
    "Oversized",
    hcl`[for item in ${texts} : item.source if length(item.text) > ${MAX_MODULE_YAML_LENGTH}]`,
  );
  const documents = step(
    "Documents",
    hcl`flatten([for item in ${texts} : [
      for text in ${documentsIn(hcl`item.text`)} : { source = item.source, text = text, value = ${decoded(hcl`text`)} }
    ] if length(${oversized}) == 0])`,
  );
  // A document is a Kubernetes List, v17's list of resources, or one thing.
  const configMaps = step(
    "ConfigMaps",
    hcl`flatten([for document in ${documents} : [
      for value in try(concat(document.value.items, []), [for found in concat(document.value, []) : { data = found.data }], [document.value]) : {
        source = document.source,
        fields = can(concat(value, [])) ? { ${BARE_LIST} = document.text } : try({
          for key, field in merge(try(value.data, {}), { for key, field in value : key => field if !contains(${ENVELOPE}, key) }) :
            key => try(tostring(field), jsonencode(field)) if field != null
        }, null)
      }
    ] if document.value != null && document.value != ${UNREADABLE}])`,
  );
  const sections = step(
    "Sections",
    hcl`flatten([for found in ${configMaps} : [
      for key, text in found.fields : {
        source = key == ${BARE_LIST} ? found.source : format("%s.%s", found.source, key),
        key = key,
        text = text,
        value = ${decoded(hcl`key == "mapAccounts" ? ${withQuotedDigits(hcl`text`)} : text`)}
      } if contains(${[...SECTIONS, BARE_LIST]}, key) && can(regex(${CONTENT}, text)) && !can(regex(${BLANK_SECTION}, text))
    ] if found.fields != null])`,
  );
  const entries = step(
    "Entries",
    hcl`flatten([for section in ${sections} : [
      for index, entry in try(concat(section.value, []), []) : {
        source = format("%s[%d]", section.source, index),
        section = section.key,
        fields = try({ for key, value in entry : lower(key) => value }, { (jsonencode(entry)) = null })
      } if entry != null
    ] if section.key != "mapAccounts"])`,
  );
  const mappings = step(
    "Mappings",
    hcl`[for entry in ${entries} : {
      source = entry.source,
      list = entry.section != ${BARE_LIST} ? entry.section : can(entry.fields.userarn) ? "mapUsers" : "mapRoles",
      arn = try(entry.fields.rolearn, entry.fields.userarn, null),
      username = try(entry.fields.username, null),
      groups = try(entry.fields.groups, null)
    }]`,
  );
  const accounts = step(
    "Accounts",
    hcl`flatten([for section in ${sections} : [
      for index, id in try(concat(section.value, []), []) : { source = format("%s[%d]", section.source, index), id = id } if id != null
    ] if section.key == "mapAccounts"])`,
  );

  const unreadable = step(
    "Unreadable",
    hcl`[for part in concat(${documents}, ${sections}) : part if part.value == ${UNREADABLE}]`,
  );
  const problems = step(
    "Problems",
    hcl`flatten(${[
      hcl`[for source in ${oversized} : format("%s is longer than 2 MiB. %s", source, ${TOO_LARGE})]`,
      hcl`[for part in ${unreadable} : format("%s is not valid YAML. Correct it where the parser's error points.", part.source)]`,
      hcl`[for found in ${configMaps} : format("%s is not a ConfigMap, its data or a list of entries. Pass the YAML itself, not a path or a name.", found.source)
        if found.fields == null]`,
      hcl`[for found in ${configMaps} : [for key, _ in found.fields :
        format("%s has the unknown key %q. Use mapRoles, mapUsers or mapAccounts, in that letter case.", found.source, key)
        if !contains(${[...SECTIONS, BARE_LIST]}, key)] if found.fields != null]`,
      // `yamldecode` keeps the last of two equal keys and says nothing.
      hcl`[for document in ${documents} : [for key, uses in { for match in regexall(${SECTION_KEY}, document.text) : match[0] => 1... } :
        format("%s has %s twice. Put its entries in one list.", document.source, key) if length(uses) > 1]]`,
      hcl`[for section in ${sections} : format("%s has an entry with two ARNs. Start each entry with a dash.", section.source)
        if try(length(regexall(${ARN_KEY}, section.text)) > length(concat(section.value, [])), false)]`,
      hcl`[for section in ${sections} : format("%s is not a list. Start each entry with a dash.", section.source)
        if section.value != null && section.value != ${UNREADABLE} && !can(concat(section.value, []))]`,
      hcl`[for entry in ${entries} : [for key, _ in entry.fields :
        format("%s has %q, which is no key of an entry. Use rolearn or userarn, username and groups.", entry.source, key)
        if !contains(${ENTRY_KEYS}, key)]]`,
    ]})`,
  );
  // The timestamp is unknown while Terraform validates, when this error would hide the one that names the item.
  const parses = hcl`length([for part in ${unreadable} : yamldecode(part.text) if plantimestamp() != ""]) == 0`;
  const dumpsOfManagedMaps = hcl`[for item in ${texts} : item.source if strcontains(item.text, ${RECORD_PREFIX})]`;
  return { mappings, accounts, problems, parses, dumpsOfManagedMaps };
}
