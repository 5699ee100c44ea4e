import * as http from "node:http";

/** A stand-in also runs this often after a write, to retry what the API server refused while it was loading a policy. */
const RETRY_MS = 2000;
const RETRIES = 3;

/** These are most of the writes. */
const READ_BY_NO_STAND_IN =
  /^\/registry\/(configmaps\/kube-system|events|(master)?leases|secrets\/[^/]+\/(sh\.helm|eks-kit-))/;

/** Notices writes to the cluster by watching etcd, which costs far less than asking the API server again and again. */
export class Changes {
  private readonly listeners: ((key: string) => void)[] = [];
  private readonly watch: http.ClientRequest;

  constructor(etcdUrl: string) {
    const everything = { key: btoa("/registry/"), range_end: btoa("/registry0") };
    this.watch = http.request(`${etcdUrl}/v3/watch`, { method: "POST", agent: false }, (response) => {
      response.on("error", () => {});
      response.setEncoding("latin1").on("data", (text: string) => {
        const keys = [...text.matchAll(/"key":"([^"]+)"/g)].map(([, key]) => atob(key));
        for (const key of keys) if (!READ_BY_NO_STAND_IN.test(key)) this.listeners.forEach((listener) => listener(key));
      });
    });
    this.watch.on("error", () => {}).end(JSON.stringify({ create_request: everything }));
  }

  /** Makes `reconcile` skip its turn while no key in etcd that matches `reads` has been written since it last started. */
  public onlyAfterWrites(reconcile: () => Promise<void>, reads: RegExp): () => Promise<void> {
    let [due, retries] = [0, RETRIES];
    this.listeners.push((key) => {
      if (reads.test(key)) [due, retries] = [0, RETRIES];
    });
    return async () => {
      if (Date.now() < due) return;
      due = retries-- > 0 ? Date.now() + RETRY_MS : Infinity;
      await reconcile().catch((error) => {
        [due, retries] = [Math.min(due, Date.now() + RETRY_MS), RETRIES];
        throw error;
      });
    };
  }

  public stop(): void {
    this.watch.destroy();
  }
}
