import { DataKubernetesConfigMapV1 } from "@cdktf/provider-kubernetes/lib/data-kubernetes-config-map-v1";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { hcl, local } from "../../terraform/expression";
import { NODE_USERNAME_PREFIX } from "../principal";
import { EntryList } from "./entry-list";
import { withQuotedDigits } from "./module-yaml";

export interface DriftInput {
  readonly cluster: IEksConnection;
  readonly owner: string;
  readonly list: EntryList;
  /** A digest of all that the chart is given, which it keeps in the owner's record. */
  readonly digest: string;
  readonly dependsOn: ITerraformDependable[];
}

/** Terraform expressions. */
export interface Drift {
  /** When aws-auth last had to be written, and what that repaired. It is new only if the cluster differs from the list. */
  readonly stamp: string;
  /** The lowercase ARNs of the live node entries. */
  readonly nodeArns: string;
  /** A list of messages. */
  readonly problems: string;
}

const MOST_NAMED = 5;

/** Compares the live ConfigMap with an owner's list. The rules match the chart's, or a repair would never end. */
export function detectDrift(parent: Construct, { cluster, owner, list, digest, dependsOn }: DriftInput): Drift {
  const scope = new Construct(parent, "Live");
  const step = (id: string, value: string): string => local(scope, id, value);
  const read = (id: string, name: string): DataKubernetesConfigMapV1 =>
    new DataKubernetesConfigMapV1(scope, id, {
      provider: cluster.kubernetesProvider,
      dependsOn,
      metadata: { name, namespace: "kube-system" },
    });
  const awsAuth = read("AwsAuth", "aws-auth");
  const marker = read("Marker", `aws-auth-owner-${owner}`);

  // What cannot be read here counts as missing. That starts the chart, which refuses to write over it.
  const fields = step(
    "Fields",
    hcl`flatten([for section, arn_key in { mapRoles = "rolearn", mapUsers = "userarn" } : [
      for entry in try(concat(yamldecode(${awsAuth.fqn}.data[section]), []), []) :
        try({ for key, value in entry : lower(key) == arn_key ? "arn" : lower(key) => value if value != null }, {})
    ]])`,
  );
  const byArn = step(
    "ByArn",
    hcl`merge({ for entry in ${list.entries} : lower(entry.arn) => [] }, {
      for entry in ${fields} : try(lower(entry.arn), "") => {
        username = try(tostring(entry.username), ""),
        groups = try(keys({ for group in entry.groups : group => 1... }), [])
      }...
    })`,
  );
  // A node's entry may have more groups than were declared, since it never loses one.
  const stale = step(
    "Stale",
    hcl`[for entry in ${list.entries} : entry if ${byArn}[lower(entry.arn)] == [] || [
      for live in ${byArn}[lower(entry.arn)] : live if (
        startswith(live.username, ${NODE_USERNAME_PREFIX})
          ? !contains(["", live.username], entry.username) || length(setsubtract(entry.groups, live.groups)) > 0
          : live.username != entry.username || live.groups != entry.groups
      )
    ] != []]`,
  );
  const accounts = step(
    "Accounts",
    hcl`try(compact(yamldecode(${withQuotedDigits(hcl`${awsAuth.fqn}.data.mapAccounts`)})), [])`,
  );
  const staleNames = step("StaleNames", hcl`concat(${stale}[*].arn, sort(setsubtract(${list.accounts}, ${accounts})))`);

  const recorded = step(
    "RecordedDigest",
    hcl`try(jsondecode(${awsAuth.fqn}.metadata[0].annotations[${`cdktf-eks-kit/owner.${owner}`}]).digest, null)`,
  );
  const current = step(
    "Current",
    hcl`length(${staleNames}) == 0 && ${recorded} == ${digest} && can(${marker.fqn}.data.stamp)`,
  );
  // When the code has changed, the plan already has a line for each difference.
  const isRepair = hcl`can(${marker.fqn}.data.stamp) && (${recorded} == ${digest} || ${recorded} == null)`;
  const repaired = step("Repaired", hcl`${isRepair} ? ${staleNames} : []`);
  const fresh = step(
    "FreshStamp",
    hcl`length(${repaired}) == 0 ? plantimestamp() : format("%s, repairs %s%s", plantimestamp(),
      join(", ", slice(${repaired}, 0, min(length(${repaired}), ${MOST_NAMED}))),
      length(${repaired}) > ${MOST_NAMED} ? format(" and %d more", length(${repaired}) - ${MOST_NAMED}) : "")`,
  );

  return {
    // While a read is deferred, its annotations are a known null. Its id is unknown, and keeps the stamp so.
    stamp: step("Stamp", hcl`${awsAuth.id} != "-" && ${current} ? try(${marker.fqn}.data.stamp, "") : ${fresh}`),
    nodeArns: step(
      "NodeArns",
      hcl`[for entry in ${fields} : try(lower(entry.arn), "") if try(startswith(entry.username, ${NODE_USERNAME_PREFIX}), false)]`,
    ),
    problems: step(
      "Problems",
      hcl`[for entry in ${stale} :
        format("%q is a live node role, and the username %q would drop its nodes. Remove the username, or give people a role of their own.", entry.arn, entry.username)
        if entry.username != "" && !startswith(entry.username, ${NODE_USERNAME_PREFIX})
          && anytrue([for live in ${byArn}[lower(entry.arn)] : startswith(live.username, ${NODE_USERNAME_PREFIX})])
      ]`,
    ),
  };
}
