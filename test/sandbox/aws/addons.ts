import { randomUUID } from "node:crypto";
import { Json } from "../support/http";
import { StandIn } from "./calls";
import { EksState, finishedUpdate, found, inUse, timestamps } from "./eks-state";

/** EKS add-ons, as records: they install nothing in the cluster. */
export function addons(eks: EksState): StandIn {
  const addonOf = ({ clusterName, addonName }: Json): Json =>
    found(eks.cluster(clusterName).addons.get(addonName), `No addon: ${addonName} found in cluster: ${clusterName}`);

  return {
    "eks:CreateAddon": (request) => {
      const cluster = eks.cluster(request.clusterName);
      if (cluster.addons.has(request.addonName)) throw inUse("Addon already exists.");
      const addon = {
        addonVersion: "v1.0.0-eksbuild.1",
        tags: {},
        ...request,
        ...timestamps(),
        addonArn: cluster.arn("addon", `${request.addonName}/${randomUUID()}`),
        status: "ACTIVE",
      };
      cluster.addons.set(request.addonName, addon);
      return { addon };
    },
    "eks:DescribeAddon": (request) => ({ addon: addonOf(request) }),
    "eks:ListAddons": ({ clusterName }) => ({ addons: [...eks.cluster(clusterName).addons.keys()] }),
    "eks:UpdateAddon": (request) => {
      Object.assign(addonOf(request), request);
      return finishedUpdate();
    },
    "eks:DeleteAddon": (request) => {
      const addon = addonOf(request);
      eks.cluster(request.clusterName).addons.delete(request.addonName);
      return { addon: { ...addon, status: "DELETING" } };
    },
  };
}
