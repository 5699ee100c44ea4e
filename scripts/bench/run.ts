// Prints the table in docs/benchmarks.md. It measures the compiled library, in dist/.
import * as fs from "node:fs";
import * as path from "node:path";
import { transformFileSync } from "@swc/core";
import { LiveAwsAuth } from "../../test/deploy/auth/support";
import { programPath } from "../../test/sandbox/programs";
import { Sandbox } from "../../test/sandbox/sandbox";
import { REPOSITORY_ROOT } from "../../test/sandbox/support/paths";
import { Cost, measure, sideBySide, total } from "./measure";

const sandbox = new Sandbox();
const APPS = {
  empty: "scripts/bench/apps/empty.ts",
  sized: "scripts/bench/apps/sized.ts",
  main: "examples/main/main.ts",
};
const PACKAGE_ROOTS = ["aws", "helm", "kubernetes", "null"].map((name) => `--require=@cdktf/provider-${name}`);

/** A user's project, with the apps compiled ahead so that no run pays for TypeScript. */
class Project {
  private readonly folder = sandbox.temporary.make("project");

  constructor() {
    fs.symlinkSync(REPOSITORY_ROOT, path.join(this.folder, "cdktf-eks-kit"));
    for (const [name, file] of Object.entries(APPS)) {
      const { code } = transformFileSync(path.join(REPOSITORY_ROOT, file), {
        module: { type: "commonjs" },
        jsc: { target: "es2022" },
      });
      fs.writeFileSync(path.join(this.folder, `${name}.js`), code);
    }
  }

  public synth(...args: string[]): Promise<Cost> {
    const NODE_PATH = [this.folder, path.join(REPOSITORY_ROOT, "node_modules")].join(path.delimiter);
    return measure(process.execPath, args, this.folder, { NODE_PATH, CLUSTER_NAME: "sandbox" });
  }

  public terraform(...args: string[]): Promise<Cost> {
    return measure(
      programPath("terraform"),
      args,
      path.join(this.folder, "cdktf.out/stacks/bench"),
      sandbox.environment,
    );
  }

  /** The costs of synth, plan and apply. */
  public async deploy(kind: string, count: number): Promise<Cost[]> {
    const synth = await this.synth("sized.js", kind, `${count}`);
    await this.terraform("init");
    return [synth, await this.terraform("plan", "-out=saved"), await this.terraform("apply", "saved")];
  }
}

function report(work: string, baseline: string, [ours, theirs]: Cost[], unit: keyof Cost, goal: number): void {
  const show = (cost: Cost) =>
    unit === "seconds" ? `${cost.seconds.toFixed(2)} s` : `${cost.megabytes.toFixed(0)} MB`;
  const ratio = ours[unit] / theirs[unit];
  console.log(
    `| ${work} | ${show(ours)} | ${baseline} | ${show(theirs)} | ${ratio.toFixed(2)} | ${goal}${ratio > goal ? ", missed" : ""} |`,
  );
}

async function firstDeploy(count: number): Promise<Cost[]> {
  await new LiveAwsAuth(sandbox.cluster.kube).reset();
  return new Project().deploy("mappings", count);
}

async function benchSynth(): Promise<void> {
  const project = new Project();
  const synth =
    (...args: string[]) =>
    () =>
      project.synth(...args);
  const main = await sideBySide(9, synth("main.js"), synth("empty.js"));
  report("Synthesize the main stack", "an empty app", main, "seconds", 1.5);
  report("The same, in memory", "an empty app", main, "megabytes", 1.5);
  report(
    "The same",
    "it with the package roots",
    await sideBySide(3, synth("main.js"), synth(...PACKAGE_ROOTS, "main.js")),
    "seconds",
    0.1,
  );
  for (const kind of ["repositories", "releases"]) {
    const costs = await sideBySide(3, synth("sized.js", kind, "1000"), synth("sized.js", kind, "100"));
    report(`Synthesize 1,000 ${kind}`, "100", costs, "seconds", 10);
  }
}

async function benchTerraform(): Promise<void> {
  const [ours, bare] = [new Project(), new Project()];
  await sandbox.cluster.kube.create({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "bare-aws-auth", namespace: "kube-system" },
  });
  await ours.deploy("mappings", 100);
  await bare.deploy("bare-mappings", 100);
  // With this flag, a plan that has changes fails.
  const plans = await sideBySide(
    5,
    ...[ours, bare].map((project) => () => project.terraform("plan", "-detailed-exitcode")),
  );
  report("Plan 100 unchanged mappings", "a bare ConfigMap", plans, "seconds", 1.2);

  const deploys = await sideBySide(3, ...[1000, 100].map((count) => async () => total(await firstDeploy(count))));
  report("Synth, plan and apply 1,000 mappings", "100", deploys, "seconds", 2);

  const [, plan, apply] = await firstDeploy(3000);
  const peak = total([plan, apply]).megabytes.toFixed(0);
  console.log(
    `\n3,000 mappings: plan ${plan.seconds.toFixed(1)} s, apply ${apply.seconds.toFixed(1)} s, Terraform's own peak ${peak} MB.`,
  );
}

async function main(): Promise<void> {
  const only = process.argv[2];
  try {
    await sandbox.start();
    console.log("| Work | Cost | Baseline | Its cost | Ratio | Goal, at most |\n|---|---|---|---|---|---|");
    if (only !== "terraform") await benchSynth();
    if (only !== "synth") await benchTerraform();
  } finally {
    await sandbox.stop();
  }
}

void main();
