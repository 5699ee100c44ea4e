import fc from "fast-check";
import { NodeType } from "../../../lib/auth";
import { NODE_GROUPS, nodeEntry, person, personEntry, role, WINDOWS_GROUPS } from "../../auth/fixtures";
import { Json, useSandbox } from "../../sandbox";
import { authStack, useAwsAuth } from "./support";

const sandbox = useSandbox();
const live = useAwsAuth(sandbox);

const NODES = ["n1", "n2", "n3"];
const owner = fc.constantFrom("ours", "theirs");
const deploy = fc.record({
  kind: fc.constant("deploy" as const),
  owner,
  people: fc.dictionary(fc.constantFrom("p1", "p2", "p3", "p4"), fc.constantFrom("view", "view", "view", "edit"), {
    maxKeys: 4,
  }),
  nodes: fc.dictionary(fc.constantFrom(...NODES), fc.boolean(), { maxKeys: 2 }),
  prune: fc.boolean(),
});
const step = fc.oneof(
  { weight: 6, arbitrary: deploy },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("destroy" as const), owner }) },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constant("eks" as const),
      name: fc.constantFrom(...NODES, "m1", "m2"),
      windows: fc.boolean(),
    }),
  },
);
type Deploy = typeof deploy extends fc.Arbitrary<infer T> ? T : never;

/** What aws-auth should hold, by the rules in the manual. */
class Model {
  public readonly entries = new Map<string, Json>();
  private readonly claims: Record<string, Map<string, string>> = { ours: new Map(), theirs: new Map() };
  private readonly alive = new Set<string>();

  public writeNode(name: string, windows: boolean): Json {
    const isWindows = windows || this.entries.get(name)?.groups.includes("eks:kube-proxy-windows");
    return this.entries.set(name, nodeEntry(name, isWindows ? WINDOWS_GROUPS : NODE_GROUPS)).get(name);
  }

  public destroy(name: string): void {
    this.alive.delete(name);
  }

  /** Returns false if the deploy must be refused. */
  public deploy({ owner: name, people, nodes, prune }: Deploy): boolean {
    const other = name === "ours" ? "theirs" : "ours";
    const theirs = this.alive.has(other) ? this.claims[other] : new Map();
    if (Object.entries(people).some(([id, group]) => theirs.has(id) && theirs.get(id) !== group)) return false;

    const claims = new Map([...Object.entries(people), ...Object.keys(nodes).map((id) => [id, "node"] as const)]);
    for (const [id, claim] of this.claims[name]) {
      if (claims.has(id) || !this.entries.has(id)) continue;
      if (claim === "node" && !prune) claims.set(id, claim);
      else if (!theirs.has(id)) this.entries.delete(id);
    }
    for (const [id, group] of Object.entries(people)) this.entries.set(id, personEntry(id, [group]));
    for (const [id, windows] of Object.entries(nodes)) this.writeNode(id, windows);
    this.claims[name] = claims;
    this.alive.add(name);
    return true;
  }
}

// Set MODEL_SEEDS=1,2,3 for a longer search.
const SEEDS = (process.env.MODEL_SEEDS ?? "7,21").split(",").map(Number);

test.each(SEEDS)(
  "loses nothing in a random sequence of two owners' deploys and EKS's writes (seed %d)",
  async (seed) => {
    const workspaces = { ours: sandbox.workspace(), theirs: sandbox.workspace() };
    const model = new Model();
    const steps = fc.sample(step, { seed, numRuns: 14 });

    for (const [index, next] of steps.entries()) {
      if (next.kind === "eks") {
        const entry = model.writeNode(next.name, next.windows);
        await live().editRoles((roles) => [...roles.filter(({ rolearn }) => rolearn !== entry.rolearn), entry]);
      } else if (next.kind === "destroy") {
        model.destroy(next.owner);
        await workspaces[next.owner].synth(authStack(sandbox.cluster, { owner: next.owner })).destroy();
      } else {
        const deployed = workspaces[next.owner].deploy(
          authStack(sandbox.cluster, {
            owner: next.owner,
            pruneNodeRoles: next.prune,
            roles: Object.entries(next.people).map(([name, group]) => person(name, [group])),
            nodeRoles: Object.entries(next.nodes).map(([name, windows]) => ({
              arn: role(name),
              type: windows ? NodeType.WINDOWS : NodeType.LINUX,
            })),
          }),
        );
        await (model.deploy(next)
          ? deployed
          : expect(deployed).rejects.toThrow("with another username or other groups"));
      }
      const history = steps.slice(0, index + 1);
      const expected = [...model.entries.keys()].sort().map((name) => model.entries.get(name));
      expect({ history, roles: await live().roles() }).toEqual({ history, roles: expected });
    }
  },
);
