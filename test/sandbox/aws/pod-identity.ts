import { randomBytes } from "node:crypto";
import { Json } from "../support/http";
import { StandIn } from "./calls";
import { EksState, found, inUse, timestamps } from "./eks-state";

/** EKS Pod Identity associations. */
export function podIdentity(eks: EksState): StandIn {
  const associationOf = ({ clusterName, associationId }: Json): Json =>
    found(eks.cluster(clusterName).podIdentities.get(associationId), `Association not found: ${associationId}`);
  const matching = (request: Json): Json[] =>
    [...eks.cluster(request.clusterName).podIdentities.values()].filter((association) =>
      ["namespace", "serviceAccount"].every((key) => [undefined, association[key]].includes(request[key])),
    );

  return {
    "eks:CreatePodIdentityAssociation": (request) => {
      const [existing] = matching(request);
      if (existing) throw inUse(`Association already exists: ${existing.associationId}`);
      const cluster = eks.cluster(request.clusterName);
      const associationId = `a-${randomBytes(9).toString("hex").slice(1)}`;
      const association = {
        tags: {},
        disableSessionTags: false,
        ...request,
        ...timestamps(),
        associationId,
        associationArn: cluster.arn("podidentityassociation", associationId),
      };
      cluster.podIdentities.set(associationId, association);
      return { association };
    },
    "eks:DescribePodIdentityAssociation": (request) => ({ association: associationOf(request) }),
    "eks:ListPodIdentityAssociations": (request) => ({ associations: matching(request) }),
    "eks:UpdatePodIdentityAssociation": (request) => ({
      association: Object.assign(associationOf(request), request),
    }),
    "eks:DeletePodIdentityAssociation": (request) => {
      const association = associationOf(request);
      eks.cluster(request.clusterName).podIdentities.delete(request.associationId);
      return { association };
    },
  };
}
