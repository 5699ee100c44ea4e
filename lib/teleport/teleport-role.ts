import type { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { check, checkMember, checkWrittenOut, Rule } from "../terraform/checks";
import { onBehalfOf } from "../terraform/errors";
import { addObject } from "./objects";
import { TeleportRoleProps, TeleportRoleVersion } from "./role-props";
import { roleSpec } from "./role-spec";

const TYPES: Record<TeleportRoleVersion, { kind: string; version: string }> = {
  V5: { kind: "TeleportRole", version: "v5" },
  V7: { kind: "TeleportRoleV7", version: "v1" },
  V8: { kind: "TeleportRoleV8", version: "v1" },
};

const DURATION: Rule = {
  pattern: /^(\d+(\.\d+)?[hms])+$/,
  problem: 'is not a duration. Use one such as "8h" or "1h30m".',
};

/** A role in Teleport. */
export class TeleportRole extends Construct implements ITerraformDependable {
  /** For a user's `roles`. */
  public readonly name: string;

  /** The release that holds all of the operator's roles. */
  public readonly release: Release;

  constructor(scope: Construct, id: string, props: TeleportRoleProps) {
    super(scope, id);
    const version = checkMember(this, "version", props.version ?? TeleportRoleVersion.V8, TeleportRoleVersion);
    checkWrittenOut(this, { spec: props.spec, allow: props.allow, deny: props.deny, options: props.options });
    const ttl = props.options?.maxSessionTtl;
    if (ttl !== undefined) check(this, "options.maxSessionTtl", ttl, DURATION);
    this.name = props.name;
    this.release = addObject(this, {
      ...props,
      ...TYPES[version],
      spec: onBehalfOf(this, () => roleSpec(props, version)),
    });
  }

  public get fqn(): string {
    return this.release.fqn;
  }
}
