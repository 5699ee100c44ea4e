import * as fs from "node:fs";
import * as path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Sandbox } from "../../test/sandbox";
import { programPath } from "../../test/sandbox/programs";
import { REPOSITORY_ROOT } from "../../test/sandbox/support/paths";
import { Process } from "../../test/sandbox/support/processes";
import { writeOverrides } from "../../test/sandbox/terraform/overrides";

export const LOG_FILE = "cdktf.out/demo.log";

/** The real `cdktf` command, for the main example and the sandbox. All that it prints goes to `LOG_FILE`. */
export class Cdktf {
  private readonly log = path.join(REPOSITORY_ROOT, LOG_FILE);
  private readonly output: string;
  private readonly env: Record<string, string>;

  constructor(private readonly sandbox: Sandbox) {
    const bin = sandbox.temporary.make("bin");
    fs.symlinkSync(process.execPath, path.join(bin, "node"));
    fs.symlinkSync(programPath("terraform"), path.join(bin, "terraform"));
    this.output = sandbox.temporary.make("cdktf");
    this.env = {
      ...sandbox.environment,
      PATH: bin,
      CLUSTER_NAME: sandbox.cluster.name,
      DISABLE_VERSION_CHECK: "true",
      CI: "true", // plain lines, since its output is not a terminal
    };
    fs.mkdirSync(path.dirname(this.log), { recursive: true });
    fs.writeFileSync(this.log, "");
  }

  public async synth(): Promise<void> {
    await this.run(["synth"]);
    writeOverrides(path.join(this.output, "stacks/main"), {
      backend: { local: { path: path.join(this.output, "terraform.tfstate") } },
      standInFor: this.sandbox.standInFor,
    });
  }

  /** Returns the output, which has the plan. */
  public deploy(report: (progress: string) => void): Promise<string> {
    return this.run(["deploy", "--skip-synth", "--auto-approve", "--no-color"], (output) => report(progressIn(output)));
  }

  private async run(args: string[], onOutput?: (allSoFar: string) => void): Promise<string> {
    fs.appendFileSync(this.log, `\n$ cdktf ${args.join(" ")}\n`);
    let output = "";
    const { exitCode } = await new Process(
      path.join(REPOSITORY_ROOT, "node_modules/.bin/cdktf"),
      [...args, "--output", this.output],
      {
        cwd: REPOSITORY_ROOT,
        env: this.env,
        onOutput: (colored) => {
          const text = stripVTControlCharacters(colored);
          fs.appendFileSync(this.log, text);
          output += text;
          onOutput?.(output);
        },
      },
    ).result;
    if (exitCode !== 0)
      throw new Error(`${output.slice(-2000)}\ncdktf ${args[0]} failed. ${LOG_FILE} has its whole output.`);
    return output;
  }
}

function progressIn(output: string): string {
  const [, added, changed] = /Plan: (\d+) to add, (\d+) to change/.exec(output) ?? [];
  if (added === undefined) return "planning";
  const done = output.match(/: (Creation|Modifications) complete/g)?.length ?? 0;
  return `${done} of ${Number(added) + Number(changed)} changes applied`;
}
