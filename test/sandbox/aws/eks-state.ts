import { randomUUID } from "node:crypto";
import { Cluster } from "../cluster/cluster";
import { StoredAccessEntry } from "../cluster/identities";
import { Json } from "../support/http";
import { ACCOUNT_ID, REGION } from "./account";
import { AwsError, StandIn } from "./calls";

/** Gives the control plane for a cluster that is being created. */
export type ClusterSource = (name: string) => Promise<Cluster>;

/** What EKS keeps for one cluster and moto does not. */
export class EksCluster {
  public readonly podIdentities = new Map<string, Json>();
  public readonly addons = new Map<string, Json>();
  /** Changes to the description that moto gives. */
  public readonly amendments: Json = {};

  constructor(public readonly controlPlane: Cluster) {}

  public get accessEntries(): Map<string, StoredAccessEntry> {
    return this.controlPlane.identities.accessEntries;
  }

  /** A new ARN for something that belongs to this cluster. */
  public arn(type: string, name: string): string {
    return `arn:aws:eks:${REGION}:${ACCOUNT_ID}:${type}/${this.controlPlane.name}/${name}`;
  }
}

/** The state that the EKS stand-ins share. */
export class EksState {
  public readonly clusters = new Map<string, EksCluster>();
  /** The updates that failed, by id. */
  public readonly failedUpdates = new Map<string, Json>();

  public cluster(name: string): EksCluster {
    return found(this.clusters.get(name), `No cluster found for name: ${name}.`);
  }

  /** The access entry, Pod Identity association or add-on with this ARN. */
  public resource(arn: string): Json | undefined {
    return [...this.clusters.values()]
      .flatMap((c) => [
        ...[...c.accessEntries.values()].map(({ description }) => description),
        ...c.podIdentities.values(),
        ...c.addons.values(),
      ])
      .find((item) => (item.accessEntryArn ?? item.associationArn ?? item.addonArn) === arn);
  }
}

/** Tags on what the stand-ins hold. The rest is moto's. */
export function tags(eks: EksState): StandIn {
  return {
    "eks:ListTagsForResource": ({ resourceArn }, forward) => {
      const resource = eks.resource(resourceArn);
      return resource ? { tags: resource.tags } : forward();
    },
    "eks:TagResource": ({ resourceArn, tags: added }, forward) => {
      const resource = eks.resource(resourceArn);
      if (resource === undefined) return forward();
      Object.assign(resource.tags, added);
      return {};
    },
    "eks:UntagResource": ({ resourceArn, tagKeys }, forward) => {
      const resource = eks.resource(resourceArn);
      if (resource === undefined) return forward();
      for (const key of tagKeys) delete resource.tags[key];
      return {};
    },
  };
}

export function found<T>(item: T | undefined, message: string): T {
  if (item === undefined) throw new AwsError("ResourceNotFoundException", message, 404);
  return item;
}

export function inUse(message: string): AwsError {
  return new AwsError("ResourceInUseException", message, 409);
}

export function invalidParameter(message: string): AwsError {
  return new AwsError("InvalidParameterException", message);
}

/** The answer to a request for an update, which in the sandbox is over at once. */
export function finishedUpdate(id: string = randomUUID()): Json {
  return { update: { id, status: "Successful", errors: [] } };
}

export function timestamps(): { createdAt: number; modifiedAt: number } {
  const now = Math.floor(Date.now() / 1000);
  return { createdAt: now, modifiedAt: now };
}
