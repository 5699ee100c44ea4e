// `npm start`: deploys the main example to the sandbox with the real `cdktf`, shows the result, and repairs it.
import { spawnSync } from "node:child_process";
import { LiveAwsAuth } from "../test/deploy/auth/support";
import { KubernetesClient, Sandbox } from "../test/sandbox";
import { installPrograms, whyUnavailable } from "../test/sandbox/programs";
import { REPOSITORY_ROOT } from "../test/sandbox/support/paths";
import { Cdktf, LOG_FILE } from "./demo/cdktf";
import { dayTwo } from "./demo/day-two";
import { report } from "./demo/report";
import { stage } from "./demo/stage";

async function main(): Promise<void> {
  const obstacle = whyUnavailable();
  if (obstacle !== undefined) return synthesizeOnly(obstacle);

  installPrograms();
  console.log(
    `The sandbox is a Kubernetes API server and a stand-in for AWS, on loopback. The full log is ${LOG_FILE}.\n`,
  );
  const sandbox = new Sandbox();
  try {
    await stage("Start the sandbox", async () => addManagedNodeGroup((await sandbox.start()).cluster.kube));
    const cdktf = new Cdktf(sandbox);
    await stage("cdktf synth", () => cdktf.synth());
    await stage("cdktf deploy", (progress) => cdktf.deploy(progress));
    await report(sandbox);
    await dayTwo(sandbox, cdktf);
  } finally {
    await sandbox.stop();
  }
}

function synthesizeOnly(obstacle: string): void {
  const { status } = spawnSync(process.execPath, ["--import", "tsx", "examples/main/main.ts"], {
    cwd: REPOSITORY_ROOT,
    env: { ...process.env, CLUSTER_NAME: "sandbox", CDKTF_OUTDIR: "cdktf.out" },
    stdio: "inherit",
  });
  if (status !== 0) throw new Error("The main example did not synthesize.");
  console.log(`Synthesized the main example into cdktf.out/. The deploy was left out. ${obstacle}`);
  if (process.env.CI) process.exitCode = 1;
}

/** Writes the entry that EKS would, to show that the deploy keeps it. */
function addManagedNodeGroup(kube: KubernetesClient): Promise<void> {
  return new LiveAwsAuth(kube).addRole({
    rolearn: "arn:aws:iam::123456789012:role/managed-nodes",
    username: "system:node:{{EC2PrivateDNSName}}",
    groups: ["system:bootstrappers", "system:nodes"],
  });
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
