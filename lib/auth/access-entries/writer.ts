import type { EksAccessEntry } from "@cdktf/provider-aws/lib/eks-access-entry";
import { ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { IEksConnection } from "../../connection/connection-base";
import { declarePermission } from "../../iam/deployer-permissions";
import { fail } from "../../terraform/errors";
import { Readiness } from "../../terraform/ordering";
import { singleton } from "../../terraform/registry";
import { Principal, principalId } from "../principal";
import { AccessEntry } from "./access-entry";

const ENTRY_ACTIONS = [
  "eks:DescribeAccessEntry",
  "eks:UpdateAccessEntry",
  "eks:DeleteAccessEntry",
  "eks:AssociateAccessPolicy",
  "eks:DisassociateAccessPolicy",
  "eks:ListAssociatedAccessPolicies",
  // For the provider's default tags.
  "eks:TagResource",
  "eks:UntagResource",
];

/** Gives each principal one access entry, at an address that its position in a list does not affect. */
export class AccessEntryWriter extends Construct implements ITerraformDependable {
  public readonly fqn: string;

  private readonly byPrincipal = new Map<string, AccessEntry>();

  constructor(
    private readonly map: Construct,
    private readonly cluster: IEksConnection,
    private readonly dependsOn: ITerraformDependable[],
  ) {
    super(map, "Entries");
    this.fqn = new Readiness(this, () =>
      [...this.byPrincipal.values()].flatMap(({ entry, associations }) => [entry, ...associations]).map(({ id }) => id),
    ).fqn;
    const { clusterName, awsProvider } = cluster;
    declarePermission(this, {
      actions: ["eks:CreateAccessEntry"],
      resources: [{ service: "eks", resource: `cluster/${clusterName}` }],
      awsProvider,
    });
    declarePermission(this, {
      actions: ENTRY_ACTIONS,
      resources: [{ service: "eks", resource: `access-entry/${clusterName}/*` }],
      awsProvider,
    });
  }

  public get entries(): EksAccessEntry[] {
    return [...this.byPrincipal.values()].map(({ entry }) => entry);
  }

  public add(principal: Principal): void {
    const { map, cluster, dependsOn } = this;
    const id = this.constructId(principal);
    const earlier = this.byPrincipal.get(principalId(principal.arn));
    if (earlier && earlier !== this.node.tryFindChild(id)) {
      fail(
        map,
        `${principal.source} maps "${principal.arn}" again under another key, but a principal has one access entry. Use the same key on both.`,
      );
    }
    const entry = singleton(
      this,
      id,
      (scope) => new AccessEntry(scope, id, { map, cluster, dependsOn, first: principal }),
    );
    entry.add(principal);
    this.byPrincipal.set(principalId(principal.arn), entry);
    if (principal.nodeType)
      declarePermission(this, {
        actions: ["iam:PassRole"],
        resources: [principal.arn],
        awsProvider: cluster.awsProvider,
      });
  }

  private constructId({ source, arn, key }: Principal): string {
    if (key && !Token.isUnresolved(key)) return `key-${key}`;
    if (key !== undefined || Token.isUnresolved(arn)) {
      const cause = key === undefined ? "arn is a token" : "key is empty or a token";
      fail(
        this.map,
        `${source}.${cause}, so it cannot name the access entry's resource. Set key to fixed text, such as "admins".`,
      );
    }
    return principalId(arn).replace(/^.*::/, "").replace(/[:/]/g, "-");
  }
}
