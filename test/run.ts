// `npm test`: the unit tests, then the deploy tests where this machine can run the sandbox.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { installPrograms, whyUnavailable } from "./sandbox/programs";
import { Json } from "./sandbox/support/http";
import { REPOSITORY_ROOT } from "./sandbox/support/paths";

interface Tally {
  readonly passed: number;
  readonly failed: number;
  readonly skipped?: string[];
}

function runScript(script: string, reports: string): Tally {
  const file = path.join(reports, `${script.replace(":", "-")}.json`);
  const args = ["run", script, "--", "--json", `--outputFile=${file}`];
  const { status } = spawnSync("npm", args, {
    cwd: REPOSITORY_ROOT,
    stdio: "inherit",
    shell: process.platform === "win32",
  });
  if (!fs.existsSync(file)) return { passed: 0, failed: 1 };

  const report = JSON.parse(fs.readFileSync(file, "utf8"));
  // A file that does not even load has no failed tests, and must still count.
  const failed = report.numFailedTests + report.numRuntimeErrorTestSuites;
  const skipped = report.testResults
    .flatMap(({ assertionResults }: Json) => assertionResults)
    .filter(({ status }: Json) => status === "pending")
    .map(({ fullName }: Json) => fullName);
  return { skipped, passed: report.numPassedTests, failed: status === 0 ? failed : Math.max(failed, 1) };
}

function runDeployTests(reports: string): Tally {
  const obstacle = whyUnavailable();
  if (obstacle !== undefined) {
    console.log(`\nThe deploy tests were left out. ${obstacle}`);
    return { passed: 0, failed: process.env.CI ? 1 : 0 };
  }
  installPrograms();
  return runScript("test:deploy", reports);
}

const reports = fs.mkdtempSync(path.join(os.tmpdir(), "eks-kit-reports-"));
try {
  const unit = runScript("test:unit", reports);
  const deploy = runDeployTests(reports);
  const skipped = [unit, deploy].flatMap((tally) => tally.skipped ?? []);
  if (skipped.length > 0)
    console.log([`\n${skipped.length} skipped (docs/testing.md says why):`, ...skipped].join("\n  "));
  const failed = unit.failed + deploy.failed;
  console.log(`\n${unit.passed + deploy.passed} passed, ${failed} failed`);
  process.exitCode = failed === 0 ? 0 : 1;
} finally {
  fs.rmSync(reports, { recursive: true });
}
