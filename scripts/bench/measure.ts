import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";

export interface Cost {
  readonly seconds: number;
  /** The peak resident memory of the process itself, without its children. */
  readonly megabytes: number;
}

/** Runs a whole process, which must succeed. */
export async function measure(
  command: string,
  args: string[],
  cwd: string,
  env: Record<string, string>,
): Promise<Cost> {
  const started = performance.now();
  const child = spawn(command, args, { cwd, env, stdio: ["ignore", "ignore", "inherit"] });
  let kilobytes = 0;
  const sampler = setInterval(() => {
    const status = fs.readFileSync(`/proc/${child.pid}/status`, "utf8");
    kilobytes = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? kilobytes);
  }, 5);
  const [exitCode] = await once(child, "exit");
  clearInterval(sampler);
  if (exitCode !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${exitCode}.`);
  return { seconds: (performance.now() - started) / 1000, megabytes: kilobytes / 1024 };
}

/** The cost of steps that ran one after another. */
export function total(steps: Cost[]): Cost {
  return {
    seconds: steps.reduce((sum, { seconds }) => sum + seconds, 0),
    megabytes: Math.max(...steps.map(({ megabytes }) => megabytes)),
  };
}

/** The median cost of each piece of work. They take turns, so that noise reaches them alike. */
export async function sideBySide(rounds: number, ...works: (() => Promise<Cost>)[]): Promise<Cost[]> {
  const costs: Cost[][] = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of works.entries()) costs[index].push(await work());
  }
  const median = (values: number[]) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];
  return costs.map((runs) => ({
    seconds: median(runs.map((run) => run.seconds)),
    megabytes: median(runs.map((run) => run.megabytes)),
  }));
}
