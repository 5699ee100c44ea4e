import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { parse } from "yaml";

/** What is wrong with an object by a CRD's stored version, counting the fields that the API server would drop. */
export function violationsOf(object: any, crdFile: string): string[] {
  const { versions } = parse(readFileSync(crdFile, "utf8")).spec;
  const { openAPIV3Schema } = versions.find(({ storage }: any) => storage).schema;
  const { apiVersion, kind, metadata, ...content } = object;
  const validate = new Ajv({ strict: false, validateFormats: false, allErrors: true }).compile(closed(openAPIV3Schema));
  validate(content);
  return (validate.errors ?? []).map(({ instancePath, message }) => `${instancePath} ${message}`);
}

function closed(schema: any): any {
  if (schema.items) return { ...schema, items: closed(schema.items) };
  if (!schema.properties) return schema;
  const properties = Object.entries(schema.properties).map(([name, field]) => [name, closed(field)]);
  return { ...schema, properties: Object.fromEntries(properties), additionalProperties: false };
}
