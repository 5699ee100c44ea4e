import { TerraformHclModule, TerraformStack, Testing } from "cdktf";
import { Construct } from "constructs";
import * as kit from "../../lib";
import { Removed } from "../../lib/terraform/blocks";
import { nullResource } from "../../lib/terraform/ordering";
import { addressesOf, synthesize, testStack } from "../assertions";
import { broadStack } from "../promises/broad-stack";

const newStack = () => new TerraformStack(Testing.app(), "prod");

/** Where the moves lead from each address. */
function follow(addresses: string[], stack: TerraformStack): string[] {
  const moves = new Map<string, string>(synthesize(stack).moved.map(({ from, to }: any) => [from, to]));
  const end = (address: string): string => (moves.has(address) ? end(moves.get(address)!) : address);
  return addresses.map(end).sort();
}

test("moves every resource of every construct to a new parent", () => {
  const [before, after] = [newStack(), newStack()];
  broadStack(kit, before);
  const platform = new Construct(after, "Platform");
  broadStack(kit, platform as TerraformStack);
  for (const child of platform.node.children) kit.Renamed.from(child, child.node.id);
  expect(follow(addressesOf(before), after)).toEqual(addressesOf(after));
});

test("follows a child's earlier rename and its parent's later one from any deployed step", () => {
  const stackOf = (parentId: string, childId: string) => {
    const stack = newStack();
    const parent = new Construct(stack, parentId);
    return { stack, parent, child: nullResource(parent, childId) };
  };
  const { stack, parent, child } = stackOf("New", "New");
  kit.Renamed.from(child, "Old/Old");
  kit.Renamed.from(parent, "prod/Old");
  for (const earlier of [stackOf("Old", "Old"), stackOf("Old", "New")]) {
    expect(follow(addressesOf(earlier.stack), stack)).toEqual(addressesOf(stack));
  }
});

test("moves modules, leaves fixed addresses alone, and forgets under the old address too", () => {
  const stack = newStack();
  const parent = new Construct(stack, "New");
  new TerraformHclModule(parent, "Module", { source: "acme/module/aws" });
  nullResource(parent, "Fixed").overrideLogicalId("fixed");
  new Removed(parent, "Release", "helm_release");
  kit.Renamed.from(parent, "Old");
  const { moved, removed } = synthesize(stack);
  expect(moved).toEqual([
    { from: expect.stringMatching(/^module\.Old_Module/), to: expect.stringMatching(/^module\.New_Module/) },
  ]);
  expect(removed.map(({ from }: any) => from.split("_Release")[0]).sort()).toEqual([
    "helm_release.New",
    "helm_release.Old",
  ]);
});

test("refuses an empty path, and a path that is still in use", () => {
  const { stack, cluster } = testStack();
  const [, second] = ["first", "second"].map((name) => new kit.Manifests(stack, name, { cluster, name }));
  expect(() => kit.Renamed.from(second, "")).toThrow('prod/second: Renamed.from("") needs a construct inside a stack');
  kit.Renamed.from(second, "first");
  expect(() => synthesize(stack)).toThrow(
    /prod\/second: Renamed.from would move helm_release.first_\w+ here, but prod\/first has/,
  );
});
