// The other deploy tests lean on these properties. Were one false, they would pass for no reason.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { DataAwsEksClusterAuth } from "@cdktf/provider-aws/lib/data-aws-eks-cluster-auth";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { DataResource, Fn, TerraformOutput } from "cdktf";
import { eventually, KubernetesClient, useSandbox } from "../sandbox";

const sandbox = useSandbox();

test("a token works only for its own cluster, and only until it expires", async () => {
  const workspace = sandbox.workspace();
  await workspace.deploy((stack) => {
    new AwsProvider(stack, "Aws");
    for (const name of ["sandbox", "another"]) {
      new TerraformOutput(stack, name, {
        sensitive: true,
        value: new DataAwsEksClusterAuth(stack, `${name}-token`, { name }).token,
      });
    }
  });
  const { host, certificateAuthority, signIn } = sandbox.cluster;
  const readWith = (name: string) =>
    new KubernetesClient(host, certificateAuthority, workspace.outputs()[name]).request("GET", "/api/v1/namespaces");

  await readWith("sandbox");
  await expect(readWith("another")).rejects.toThrow("Unauthorized");
  await signIn.advanceClock(15);
  await expect(readWith("sandbox")).rejects.toThrow("Unauthorized");
});

test("Terraform finds no other program", async () => {
  const deploy = sandbox
    .workspace()
    .deploy((stack) => new DataResource(stack, "Shell", { provisioners: [{ type: "local-exec", command: "ls" }] }));
  await expect(deploy).rejects.toThrow(/ls: (command )?not found|ls: No such file/);
});

test("a remote run does not have the repository", async () => {
  const workspace = sandbox
    .workspace()
    .synth((stack) => new TerraformOutput(stack, "source", { value: Fn.file(__filename) }));
  await expect(workspace.remoteRun()).rejects.toThrow("which a worker does not have");
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "programs and folders go with the process that made them, on %s",
  async (signal) => {
    const script = `
    const { Process, TemporaryFolder } = require(${JSON.stringify(require.resolve("../sandbox/support/processes"))});
    const folder = new TemporaryFolder().path;
    const idle = "console.log(process.pid); setInterval(() => {}, 1000)";
    new Process(process.execPath, ["-e", idle], { onOutput: (pid) => console.log(JSON.stringify([folder, Number(pid)])) });`;
    const parent = spawn(process.execPath, ["--import", "tsx", "-e", script]);
    const [folder, pid] = JSON.parse(String(await once(parent.stdout, "data")));
    // A process that has ended, but that nothing has reaped, has an empty command line.
    const isRunning = () => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`).length > 0;
    expect([existsSync(folder), isRunning()]).toEqual([true, true]);

    parent.kill(signal);
    await eventually(() => expect([existsSync(folder), isRunning()]).toEqual([false, false]), 15);
  },
);
