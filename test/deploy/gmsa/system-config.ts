import { Json, Sandbox } from "../../sandbox";

/** The data of a ConfigMap in kube-system. */
export async function dataOf(sandbox: Sandbox, name: string): Promise<Record<string, string>> {
  return (await sandbox.cluster.kube.get("v1/ConfigMap", `kube-system/${name}`)).data;
}

/** Edits some of its keys, as a person would. */
export function setData(sandbox: Sandbox, name: string, data: Record<string, string>): Promise<Json> {
  return sandbox.cluster.kube.patch("v1/ConfigMap", `kube-system/${name}`, { data });
}

/** The servers to which a Corefile forwards each domain. */
export function forwardersIn(corefile: string): Record<string, string[]> {
  const blocks = [...corefile.matchAll(/^(\w\S*):53 \{[^}]*forward \. (.*)/gm)];
  return Object.fromEntries(blocks.map(([, domain, servers]) => [domain, servers.split(" ")]));
}
