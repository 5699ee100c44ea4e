import { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { bundledChart, locateChart } from "../../kubernetes/chart-source";
import { checkReleasesReadable } from "../../kubernetes/read-check";
import { fail } from "../../terraform/errors";
import { hcl, lazyLocal, local, nonsensitive, replaceMatches } from "../../terraform/expression";
import { nullResource } from "../../terraform/ordering";
import { precondition } from "../../terraform/validation";
import { hasTokens, NODE_USERNAME_PREFIX, Principal, ROLE_PATH } from "../principal";
import { detectDrift } from "./drift";
import { EntryList, mergeEntries } from "./entry-list";
import { MAX_BYTES, MAX_ENTRIES, MAX_MODULE_YAML_LENGTH, TOO_LARGE } from "./limits";
import { readModuleYaml } from "./module-yaml";

export interface ConfigMapWriterProps {
  readonly cluster: IEksConnection;
  readonly owner: string;
  readonly pruneNodeRoles: boolean;
  /** Comes before the access entries and this writer. */
  readonly gate: TerraformResource;
  readonly dependsOn: ITerraformDependable[];
}

const MOST_PROBLEMS_SHOWN = 10;

/** Merges one owner's mappings into aws-auth: into a checked list in Terraform, then into the live map by a chart. */
export class ConfigMapWriter {
  public readonly release: Release;

  private readonly principals: Principal[] = [];
  private readonly withAccessEntries: Principal[] = [];
  private readonly accounts: string[] = [];
  private readonly moduleYaml: (string | null)[] = [];
  private readonly distinctArns = new Set<string>();
  private bytes = 0;

  constructor(
    private readonly scope: Construct,
    { cluster, owner, pruneNodeRoles, gate, dependsOn }: ConfigMapWriterProps,
  ) {
    const rows = (id: string, withTokens: boolean): string =>
      lazyLocal(scope, id, () => this.principals.filter((principal) => hasTokens(principal) === withTokens).map(toRow));
    const yaml = readModuleYaml(
      scope,
      lazyLocal(scope, "ModuleYaml", () => this.moduleYaml),
    );
    const accounts = lazyLocal(scope, "Accounts", () => this.accounts.map((id) => (isListToken(id) ? [id] : id)));
    const list = mergeEntries(scope, {
      checked: rows("Literals", false),
      unchecked: hcl`concat(${nonsensitive(rows("Tokens", true))}, ${yaml.mappings})`,
      accounts: hcl`concat([for index, id in flatten(${nonsensitive(accounts)}) : { source = format("accounts[%d]", index), id = id }], ${yaml.accounts})`,
    });

    // Its id tells this state from another that uses the same owner. It also holds back the first reads.
    const state = nullResource(scope, "State", { dependsOn });
    const gates = [cluster.reachable, state];
    const digest = local(scope, "Digest", hcl`substr(sha256(${list.json}), 0, 16)`);
    const drift = detectDrift(scope, { cluster, owner, list, digest, dependsOn: gates });
    checkReleasesReadable(scope, cluster, "kube-system", gates);

    const settings = {
      construct: scope.node.path,
      owner,
      pruneNodeRoles,
      accessEntryNodes: this.accessEntryArns("AccessEntryNodes", true),
      stateId: state.id,
      digest,
      stamp: drift.stamp,
    };
    // Never `atomic`: a rollback would write a stale map.
    this.release = new Release(scope, "Release", {
      provider: cluster.helmProvider,
      dependsOn,
      name: `aws-auth-${owner}`,
      namespace: "kube-system",
      ...locateChart(scope, bundledChart("auth/config-map")),
      values: [hcl`jsonencode(${settings})`],
      // The plan would print the whole list twice as plain values, and once as sensitive ones.
      setSensitive: [{ name: "list", type: "string", value: hcl`base64encode(${list.json})` }],
      maxHistory: 3,
      wait: false,
      takeOwnership: true,
      // Lets the next apply retry a failed install. With a version set, it does not contact the cluster at plan.
      upgradeInstall: true,
    });

    // An access entry wins over aws-auth, so an ordinary one for a node's role would drop the nodes.
    const others = this.accessEntryArns("AccessEntryOthers", false);
    const overridden = (nodeArns: string): string =>
      hcl`[for arn in setintersection(${others}, ${nodeArns}) :
        format("%q is a node role, and an access entry from roles would drop its nodes. List it in nodeRoles only.", arn)]`;
    const declaredNodes = hcl`[for entry in ${list.entries} : lower(entry.arn) if startswith(entry.username, ${NODE_USERNAME_PREFIX})]`;
    this.refuse(gate, "NodeProblems", overridden(declaredNodes));

    // Apart, so that bad input stops even a first plan, when the cluster cannot be read yet.
    this.refuse(this.release, "InputProblems", hcl`concat(${yaml.problems}, ${list.problems})`);
    this.refuse(this.release, "LiveProblems", hcl`concat(${drift.problems}, ${overridden(drift.nodeArns)})`);
    precondition(scope, this.release, yaml.parses, "moduleYaml is not valid YAML.");

    nullResource(scope, "Access", {
      dependsOn: [this.release],
      triggers: Token.asStringMap(summarize(list, pruneNodeRoles)),
    });
  }

  public add(principal: Principal): void {
    this.principals.push(principal);
    this.count(principal.arn, [principal.username ?? "", ...principal.groups]);
  }

  /** Tells the writer of a principal that has an access entry. */
  public noteAccessEntry(principal: Principal): void {
    this.withAccessEntries.push(principal);
  }

  public addAccount(accountId: string): void {
    this.accounts.push(accountId);
    this.count(accountId, []);
  }

  public addModuleYaml(yaml: string | null | undefined): void {
    const prop = `moduleYaml[${this.moduleYaml.length}]`;
    if (yaml && isListToken(yaml))
      fail(this.scope, "moduleYaml is a list token. Pass each item as a string, or read the output with getString.");
    if (yaml && yaml.length > MAX_MODULE_YAML_LENGTH) fail(this.scope, `${prop} is longer than 2 MiB. ${TOO_LARGE}`);
    this.moduleYaml.push(yaml ?? null);
  }

  /** Lowercase and without paths, as the cluster compares them. */
  private accessEntryArns(id: string, ofNodes: boolean): string {
    const arns = lazyLocal(this.scope, id, () =>
      this.withAccessEntries.filter(({ nodeType }) => Boolean(nodeType) === ofNodes).map(({ arn }) => arn),
    );
    return hcl`sort([for arn in compact(${nonsensitive(arns)}) : lower(${replaceMatches(hcl`arn`, ROLE_PATH, ":role/")})])`;
  }

  private refuse(guarded: TerraformResource, id: string, messages: string): void {
    const problems = local(this.scope, id, messages);
    const shown = hcl`join("\n", slice(${problems}, 0, min(length(${problems}), ${MOST_PROBLEMS_SHOWN})))`;
    precondition(this.scope, guarded, hcl`length(${problems}) == 0`, shown);
  }

  /** Refuses at synth what cannot fit. Terraform and the chart count again, as more becomes known. */
  private count(id: string, names: string[]): void {
    if (this.distinctArns.has(id)) return;
    this.distinctArns.add(id);
    this.bytes += Buffer.byteLength(id + names.join(""));
    if (this.distinctArns.size > MAX_ENTRIES || this.bytes > MAX_BYTES) {
      fail(this.scope, `${this.distinctArns.size} entries do not fit. ${TOO_LARGE}`);
    }
  }
}

function isListToken(element: string): boolean {
  return Token.isUnresolved([element]);
}

function toRow({ source, list, arn, username = "", groups }: Principal): object {
  return { source, list, arn, username, groups };
}

/** A line for each principal. As a resource's triggers, it shows in the plan who gains and who loses access. */
function summarize(list: EntryList, pruneNodeRoles: boolean): string {
  const nodeNote = pruneNodeRoles ? " (a node never loses a group)" : " (a node keeps its entry and groups)";
  return hcl`merge(
    { for entry in ${list.entries} : entry.arn => trimspace(format("%s [%s]%s", entry.username, join(", ", entry.groups),
      startswith(entry.username, ${NODE_USERNAME_PREFIX}) ? ${nodeNote} : "")) },
    { for id in ${list.accounts} : id => "the whole account" }
  )`;
}
