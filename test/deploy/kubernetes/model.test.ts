// Random runs of code changes, others' writes and failures. One clean deploy must put each right.
import { TerraformStack } from "cdktf";
import fc from "fast-check";
import { Manifests } from "../../../lib";
import { eventually, Json, useSandbox } from "../../sandbox";
import { expectSettled } from "../auth/support";
import { configMap, crd, custom, useProxy } from "./support";

const sandbox = useSandbox();
const through = useProxy(sandbox);

const KINDS = [
  { type: "v1/ConfigMap", section: "data", make: (name: string, fields: Json) => configMap(name, fields) },
  {
    type: "example.org/v1/Widget",
    section: "spec",
    make: (name: string, fields: Json) => custom("Widget", name, fields),
  },
];
const OBJECTS = KINDS.flatMap((kind) => ["one", "two"].map((name) => ({ ...kind, name, key: `default/${name}` })));

/** The fields of each object. `a` is always declared, and others edit it. */
const code = fc.tuple(
  ...OBJECTS.map(() =>
    fc.record({ a: fc.constantFrom("1", "2", "3"), b: fc.constantFrom("", "x") }, { requiredKeys: ["a"] }),
  ),
);
const object = fc.nat(OBJECTS.length - 1);
const FAULTS = {
  "a refused patch": /^PATCH .*\/widgets\//,
  "a kill": /^(PATCH|GET) .*\/widgets\/two(\?|$)/,
  "a 500 in the refresh": /^GET .*labelSelector=name=model,owner=helm$/,
  "a 500 in the last write": /^PATCH .*\/secrets\/eks-kit-ledger/,
  "a 500 in a read": /^GET .*\/configmaps\/two$/,
};
const round = fc.record({
  attempt: code,
  /** What the clean deploy has. */
  next: fc.oneof(fc.constantFrom("the same" as const, "a revert" as const), code),
  edited: object,
  addedTo: fc.tuple(object, object),
});

test("after any failure, one clean deploy makes the declared fields live, loses no one else's, and leaves an empty plan", async () => {
  const { kube } = sandbox.cluster;
  const { proxy } = through;
  await kube.create(crd("Widget"));
  await eventually(() => kube.list(KINDS[1].type));
  const stackOf = (fields: Json[]) => (stack: TerraformStack) => {
    const manifests = OBJECTS.map(({ make, name }, index) => make(name, fields[index]));
    new Manifests(stack, "Model", { cluster: through.connect(stack), name: "model", manifests, detectDrift: true });
  };
  const write = (index: number, fields: Json) =>
    kube.patch(OBJECTS[index].type, OBJECTS[index].key, { [OBJECTS[index].section]: fields });
  const theirs: Json[] = OBJECTS.map(() => ({}));
  let writes = 0;
  const addField = (index: number) => write(index, Object.assign(theirs[index], { [`theirs${writes++}`]: "kept" }));

  const seed = Number(process.env.MODEL_SEED ?? 21);
  const faults = Object.entries(FAULTS);
  let [deployed] = fc.sample(code, { seed, numRuns: 1 });
  const workspace = sandbox.workspace({ localBackend: true });
  await workspace.deploy(stackOf(deployed));

  for (const [index, { attempt, next, edited, addedTo }] of fc
    .sample(round, { seed, numRuns: faults.length })
    .entries()) {
    const [fault, request] = faults[(index + seed) % faults.length];
    await write(edited, { a: "edited" });
    await addField(addedTo[0]);
    // The widgets always change, so that there is a patch to refuse.
    const failing = attempt.map((fields) => ({ ...fields, a: `${fields.a}-${index}` }));
    proxy.before(request, () => (fault === "a kill" ? workspace.kill() : 500));
    await expect(workspace.deploy(stackOf(failing)).then(() => `no failure from ${fault}`)).rejects.toThrow();
    expect(proxy.clear()).toBe(0);

    deployed = next === "a revert" ? deployed : next === "the same" ? failing : next;
    await write(edited, { a: "edited again" });
    proxy.before(/^PATCH .*\/(configmaps|widgets)\//, () => addField(addedTo[1]));
    await workspace.deploy(stackOf(deployed));
    expect(proxy.clear()).toBe(0);

    const live = await Promise.all(OBJECTS.map(async ({ type, key, section }) => (await kube.get(type, key))[section]));
    expect({ fault, next, live }).toMatchObject({ live: deployed.map((fields, at) => ({ ...fields, ...theirs[at] })) });
    await expectSettled(workspace);
  }
});
