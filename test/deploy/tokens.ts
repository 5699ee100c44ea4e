import { DataResource, Fn, TerraformVariable, Token } from "cdktf";
import { Construct } from "constructs";

const base64 = (value: unknown) => Buffer.from(JSON.stringify(value)).toString("base64");
const decode = (encoded: string) => Token.asString(Fn.jsondecode(Fn.base64decode(encoded)));

// These carry their value in base64, so that they do not rely on the encoder that they help to test.

/** A token whose value is unknown until apply. */
export function unknownUntilApply(scope: Construct, id: string, value: unknown): string {
  const holder = new DataResource(scope, id);
  holder.addOverride("input", base64(value));
  return decode(holder.getStringAttribute("output"));
}

/** A token whose value is known at plan. */
export function knownAtPlan(scope: Construct, id: string, value: unknown, sensitive = false): string {
  return decode(new TerraformVariable(scope, id, { default: base64(value), sensitive }).stringValue);
}
