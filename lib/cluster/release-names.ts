import { IConstruct } from "constructs";
import { fail } from "../terraform/errors";
import { IEksConnection } from "./connection-base";

const holders = new WeakMap<IEksConnection, Map<string, IConstruct>>();

/** Refuses a second release of one name in one namespace, which would fight the first at apply. */
export function claimReleaseName(scope: IConstruct, cluster: IEksConnection, namespace: string, name: string): void {
  const names = holders.get(cluster) ?? new Map<string, IConstruct>();
  holders.set(cluster, names);
  const holder = names.get(`${namespace}/${name}`);
  if (holder)
    fail(
      scope,
      `the release "${name}" in namespace "${namespace}" is already declared by ${holder.node.path}. Give one of them another name.`,
    );
  names.set(`${namespace}/${name}`, scope);
}
