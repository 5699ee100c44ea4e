// `npm start`: deploys the main example to the sandbox with the real `cdktf`, and shows the result.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { LiveAwsAuth } from "../test/deploy/auth/support";
import { certificateIn, createServiceAccount, credspecGivenTo } from "../test/deploy/gmsa/pods";
import { KubernetesClient, Sandbox } from "../test/sandbox";
import { programPath, whyUnavailable } from "../test/sandbox/programs";
import { REPOSITORY_ROOT } from "../test/sandbox/support/paths";
import { Process } from "../test/sandbox/support/processes";
import { writeOverrides } from "../test/sandbox/terraform/overrides";

const OWNER_ANNOTATION = "cdktf-eks-kit/owner.";

async function main(): Promise<void> {
  const obstacle = whyUnavailable();
  if (obstacle !== undefined) return synthesizeOnly(obstacle);

  const sandbox = new Sandbox();
  try {
    console.log("Starting the sandbox: a Kubernetes API server and a stand-in for AWS, on loopback.");
    await sandbox.start();
    await addManagedNodeGroup(sandbox.cluster.kube);
    await deploy(sandbox);
    await report(sandbox);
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

async function deploy(sandbox: Sandbox): Promise<void> {
  const [bin, output] = [sandbox.temporary.make("bin"), sandbox.temporary.make("cdktf")];
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  fs.symlinkSync(programPath("terraform"), path.join(bin, "terraform"));
  const env = {
    ...sandbox.environment,
    PATH: bin,
    CLUSTER_NAME: sandbox.cluster.name,
    DISABLE_VERSION_CHECK: "true",
    CI: "true", // plain lines, since its output is not a terminal
  };
  const cdktf = async (...args: string[]): Promise<void> => {
    console.log(`\n$ cdktf ${args.join(" ")}`);
    const command = path.join(REPOSITORY_ROOT, "node_modules/.bin/cdktf");
    const options = { cwd: REPOSITORY_ROOT, env, onOutput: (text: string) => void process.stdout.write(text) };
    const { exitCode } = await new Process(command, [...args, "--output", output], options).result;
    if (exitCode !== 0) throw new Error(`cdktf ${args[0]} failed.`);
  };

  await cdktf("synth");
  writeOverrides(path.join(output, "stacks/main"), {
    stateFile: path.join(output, "terraform.tfstate"),
    helmRepositoryUrl: sandbox.helmRepository.url,
  });
  await cdktf("deploy", "--skip-synth", "--auto-approve", "--no-color");
}

async function report({ cluster: { kube }, aws }: Sandbox): Promise<void> {
  console.log("\nRead back from the sandbox\n\naws-auth");
  const awsAuth = new LiveAwsAuth(kube);
  const { annotations } = (await awsAuth.object()).metadata;
  for (const { rolearn, groups } of await awsAuth.roles()) {
    console.log(`  ${rolearn}\n    groups: ${groups.join(", ")}\n    written by: ${writerOf(rolearn, annotations)}`);
  }

  console.log("\nCertificate chain");
  const ca = await certificateIn(kube, "cert-manager/my-signer-ca");
  const leaf = await certificateIn(kube, "gmsa-webhook/gmsa-admission");
  if (!leaf.verify(ca.publicKey)) throw new Error("The webhook's certificate is not from the signer.");
  console.log(
    `  ${ca.subject}, valid until ${ca.validTo}\n    signed ${leaf.subjectAltName}, valid until ${leaf.validTo}`,
  );

  console.log("\ngMSA pod");
  await createServiceAccount(kube, "default/web-app");
  const { MachineAccountName, NetBiosName } = (await credspecGivenTo(kube, "default/web-app", "web-app"))
    .DomainJoinConfig;
  console.log(`  admitted for default/web-app; the webhook filled in ${NetBiosName}\\${MachineAccountName}$`);

  console.log("\nECR repository");
  for (const { repositoryUri } of (await aws.ecr("DescribeRepositories")).repositories)
    console.log(`  ${repositoryUri}`);
}

/** Each owner's annotation lists its claims, which start with a digest of the ARN. */
function writerOf(arn: string, annotations: Record<string, string>): string {
  const digest = createHash("sha256").update(arn.toLowerCase()).digest("hex").slice(0, 12);
  const owners = Object.entries(annotations)
    .filter(([key, record]) => key.startsWith(OWNER_ANNOTATION) && record.includes(`"${digest}:`))
    .map(([key]) => `EksAuthMap, owner "${key.slice(OWNER_ANNOTATION.length)}"`);
  return owners.join("; ") || "someone else, and kept";
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
