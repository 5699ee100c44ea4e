import { WorkloadOptions } from "../../lib";

export const WORKLOAD: WorkloadOptions = {
  nodeSelector: { pool: "system" },
  tolerations: [{ key: "CriticalAddonsOnly" }, { key: "pool", value: "system", effect: "NoSchedule" }],
  priorityClassName: "system-cluster-critical",
  resources: { requests: { cpu: "75m", memory: "512Mi" } },
};

/** What a chart's values or a pod's spec has for `WORKLOAD`. */
export const PLACEMENT = {
  nodeSelector: { pool: "system", "kubernetes.io/os": "linux" },
  tolerations: expect.arrayContaining([
    { key: "CriticalAddonsOnly", operator: "Exists" },
    { key: "pool", operator: "Equal", value: "system", effect: "NoSchedule" },
  ]),
  priorityClassName: "system-cluster-critical",
};

export function expectWorkload(pod: any): void {
  expect(pod.spec).toMatchObject(PLACEMENT);
  expect(pod.spec.containers[0].resources).toEqual(WORKLOAD.resources);
}
