// Prints the table in docs/benchmarks.md. It measures the compiled library, in dist/.
import * as fs from "node:fs";
import * as path from "node:path";
import { transformFileSync } from "@swc/core";
import { LiveAwsAuth } from "../../test/deploy/auth/support";
import { largeCrds } from "../../test/deploy/kubernetes/large-crds";
import { RUNAWAY_TEMPLATES } from "../../test/helmfile/runaway-templates";
import { programPath } from "../../test/sandbox/programs";
import { Sandbox } from "../../test/sandbox/sandbox";
import { REPOSITORY_ROOT } from "../../test/sandbox/support/paths";
import { Cost, measure, sideBySide, total } from "./measure";
import { benchRequests } from "./requests";

const sandbox = new Sandbox("benchmark");
/** Figures that do not fit the table. */
const notes: string[] = [];
const APPS = {
  empty: "scripts/bench/apps/empty.ts",
  sized: "scripts/bench/apps/sized.ts",
  main: "examples/main/main.ts",
};
const PACKAGE_ROOTS = ["aws", "helm", "kubernetes", "null"].map((name) => `--require=@cdktf/provider-${name}`);

/** A user's project, with the apps compiled ahead so that no run pays for TypeScript. */
class Project {
  private readonly folder = sandbox.temporary.make("project");

  /** @param detectDrift is for the main example's connection */
  constructor(
    private readonly clusterName = "sandbox",
    detectDrift = true,
  ) {
    fs.symlinkSync(REPOSITORY_ROOT, path.join(this.folder, "cdktf-eks-kit"));
    for (const [name, file] of Object.entries(APPS)) {
      const { code } = transformFileSync(path.join(REPOSITORY_ROOT, file), {
        module: { type: "commonjs" },
        jsc: { target: "es2022" },
      });
      this.write(`${name}.js`, code.replace(/"Cluster", \{/, `$& detectDrift: ${detectDrift},`));
    }
  }

  public write(file: string, text: string): void {
    fs.writeFileSync(path.join(this.folder, file), text);
  }

  public synth(...args: string[]): Promise<Cost> {
    const NODE_PATH = [this.folder, path.join(REPOSITORY_ROOT, "node_modules")].join(path.delimiter);
    return measure(process.execPath, args, this.folder, { NODE_PATH, CLUSTER_NAME: this.clusterName });
  }

  public terraform(...args: string[]): Promise<Cost> {
    const stacks = path.join(this.folder, "cdktf.out/stacks");
    return measure(programPath("terraform"), args, path.join(stacks, fs.readdirSync(stacks)[0]), sandbox.environment);
  }

  /** The costs of synth, plan and apply. */
  public async deploy(...args: string[]): Promise<Cost[]> {
    const synth = await this.synth(...args);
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
  return new Project().deploy("sized.js", "mappings", `${count}`);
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

async function benchTemplates(): Promise<void> {
  const project = new Project();
  const synth = (count: string) => () => project.synth("sized.js", "templated releases", count);
  report("Synthesize 1,000 templated releases", "100", await sideBySide(3, synth("1000"), synth("100")), "seconds", 10);

  const costs: Cost[] = [];
  for (const [, template] of RUNAWAY_TEMPLATES) {
    project.write("runaway.gotmpl", `a:\n${template}`);
    costs.push(await project.synth("sized.js", "runaway", "0"));
  }
  const slowest = Math.max(...costs.map(({ seconds }) => seconds)).toFixed(1);
  notes.push(
    `${costs.length} runaway templates: each is refused within ${slowest} s and ${total(costs).megabytes.toFixed(0)} MB. The goals are 5 s and 512 MB.`,
  );
}

async function benchLargeObjects(): Promise<void> {
  const project = new Project();
  for (const revision of ["1", "2"])
    project.write(`crds-${revision}.json`, JSON.stringify({ kind: "List", items: largeCrds(revision) }));
  await project.deploy("sized.js", "crds", "1");
  const plan = (revision: string) => async () => {
    await project.synth("sized.js", "crds", revision);
    return project.terraform("plan");
  };
  report(
    "Plan one changed label in 1.9 MB of CRDs",
    "no change",
    await sideBySide(3, plan("2"), plan("1")),
    "seconds",
    2,
  );
}

async function benchDrift(): Promise<void> {
  await Promise.all(["watched", "unwatched"].map((name) => sandbox.addCluster(name)));
  const projects = [new Project("watched", true), new Project("unwatched", false)];
  for (const project of projects) await project.deploy("main.js");
  const plans = await sideBySide(
    5,
    ...projects.map((project) => () => project.terraform("plan", "-detailed-exitcode")),
  );
  report("Plan the unchanged main stack", "it without drift detection", plans, "seconds", 1.4);
}

async function benchMappings(): Promise<void> {
  const [ours, bare] = [new Project(), new Project()];
  await sandbox.cluster.kube.create({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "bare-aws-auth", namespace: "kube-system" },
  });
  await ours.deploy("sized.js", "mappings", "100");
  await bare.deploy("sized.js", "bare-mappings", "100");
  // With this flag, a plan that has changes fails.
  const plans = await sideBySide(
    13,
    ...[ours, bare].map((project) => () => project.terraform("plan", "-detailed-exitcode")),
  );
  report("Plan 100 unchanged mappings", "a bare ConfigMap", plans, "seconds", 1.1);

  const deploys = await sideBySide(3, ...[1000, 100].map((count) => async () => total(await firstDeploy(count))));
  report("Synth, plan and apply 1,000 mappings", "100", deploys, "seconds", 2);

  await new LiveAwsAuth(sandbox.cluster.kube).reset();
  const largest = new Project();
  const [, ...costs] = await largest.deploy("sized.js", "mappings", "8000");
  costs.push(await largest.terraform("plan", "-detailed-exitcode"));
  const [plan, apply, next] = costs.map(({ seconds }) => seconds.toFixed(1));
  notes.push(
    `8,000 mappings: plan ${plan} s, apply ${apply} s, the next plan ${next} s. Terraform's own peak is ${total(costs).megabytes.toFixed(0)} MB, and the goal is 500 MB.`,
  );
}

async function main(): Promise<void> {
  const only = process.argv[2];
  try {
    await sandbox.start();
    console.log("| Work | Cost | Baseline | Its cost | Ratio | Goal, at most |\n|---|---|---|---|---|---|");
    const parts = {
      synth: benchSynth,
      templates: benchTemplates,
      objects: benchLargeObjects,
      drift: benchDrift,
      requests: async () => notes.push(...(await benchRequests(sandbox))),
      mappings: benchMappings,
    };
    for (const [name, bench] of Object.entries(parts)) if (only === undefined || only === name) await bench();
    for (const note of notes) console.log(`\n${note}`);
  } finally {
    await sandbox.stop();
  }
}

void main();
