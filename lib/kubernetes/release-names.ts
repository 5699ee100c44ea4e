import { createHash } from "node:crypto";
import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { IEksConnection } from "../connection/connection-base";
import { hcl } from "../terraform/expression";
import { registerUnique } from "../terraform/registry";

/** Refuses a second release of the same name in a namespace, which would conflict with the first at apply. */
export function registerReleaseName(scope: IConstruct, cluster: IEksConnection, namespace: string, name: string): void {
  registerUnique(scope, cluster, `the release "${name}" in namespace "${namespace}"`, "Give one of them another name.");
}

/** `<prefix>-<name>`, or if Helm would find that too long, its start and a digest. A token gives the same name. */
export function releaseNameFor(prefix: string, name: string): string {
  const whole = `${prefix}-${name}`;
  if (Token.isUnresolved(whole)) {
    return hcl`length(${whole}) <= 53 ? ${whole} : format("%s%s", substr(${whole}, 0, 45), substr(sha256(${whole}), 0, 8))`;
  }
  return whole.length <= 53 ? whole : whole.slice(0, 45) + createHash("sha256").update(whole).digest("hex").slice(0, 8);
}
