// Installs the library into empty projects outside the checkout, as a user would, and deploys the main example from each.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { LiveAwsAuth } from "../test/deploy/auth/support";
import { Sandbox } from "../test/sandbox/sandbox";
import { REPOSITORY_ROOT } from "../test/sandbox/support/paths";

const readJson = (file: string) => JSON.parse(fs.readFileSync(path.join(REPOSITORY_ROOT, file), "utf8"));
const { devDependencies } = readJson("package.json");
const BESIDE_IT = [
  "cdktf",
  "constructs",
  "@cdktf/provider-helm",
  "@cdktf/provider-kubernetes",
  "@cdktf/provider-null",
  "typescript",
  "@types/node",
];
const OWN_FILE = /^(package\.json|README\.md|LICENSE|\.jsii|dist\/.*\.(js|d\.ts)|lib\/[\w/-]+\/chart\/.*)$/;
const BUNDLED = Object.entries<{ inBundle?: boolean; dev?: boolean }>(readJson("package-lock.json").packages)
  .filter(([, { inBundle, dev }]) => inBundle && !dev)
  .map(([folder]) => `${folder}/`);

const sandbox = new Sandbox();

function run(cwd: string, command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function tarball(): string {
  const folder = sandbox.temporary.make("pack");
  run(REPOSITORY_ROOT, "npm", "pack", "--loglevel=error", "--pack-destination", folder);
  return path.join(folder, fs.readdirSync(folder)[0]);
}

/** A repository that holds the working tree as it is now, committed or not. */
function gitUrl(): string {
  const folder = sandbox.temporary.make("git");
  const files = run(REPOSITORY_ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && fs.existsSync(path.join(REPOSITORY_ROOT, name)))) {
    fs.cpSync(path.join(REPOSITORY_ROOT, file), path.join(folder, file));
  }
  run(folder, "git", "init", "--quiet");
  run(folder, "git", "add", ".");
  run(
    folder,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.org",
    "commit",
    "--quiet",
    "--message=test",
  );
  return `git+file://${folder}`;
}

async function installAndDeploy(name: string, source: string, awsBindings: string): Promise<void> {
  const project = sandbox.temporary.make("project");
  fs.writeFileSync(path.join(project, "package.json"), "{}");
  const packages = [
    source,
    `@cdktf/provider-aws@${awsBindings}`,
    ...BESIDE_IT.map((id) => `${id}@${devDependencies[id]}`),
  ];
  run(project, "npm", "install", "--loglevel=error", "--prefer-offline", ...packages);

  const installed = path.join(project, "node_modules", "cdktf-eks-kit");
  const files = fs
    .readdirSync(installed, { recursive: true, encoding: "utf8" })
    .filter((file) => fs.lstatSync(path.join(installed, file)).isFile());
  assert.deepEqual(
    files.filter((file) => !OWN_FILE.test(file) && !BUNDLED.some((folder) => file.startsWith(folder))),
    [],
  );

  fs.copyFileSync(path.join(REPOSITORY_ROOT, "examples/main/main.ts"), path.join(project, "main.ts"));
  run(project, "npx", "tsc", "--strict", "--target", "es2022", "--module", "node16", "main.ts");

  const cluster = await sandbox.addCluster(name);
  const workspace = await sandbox.workspace().synthApp(path.join(project, "main.js"), { CLUSTER_NAME: name });
  await workspace.remoteRun();
  assert.notDeepEqual(await new LiveAwsAuth(cluster.kube).roles(), []);
  assert.equal((await cluster.kube.get("apps/v1/Deployment", "gmsa-webhook/gmsa-admission")).status.readyReplicas, 2);
  await workspace.destroy();
  console.log(
    `From ${name}, with AWS bindings ${awsBindings}: ${files.length} files installed, compiled and deployed.`,
  );
}

async function main(): Promise<void> {
  try {
    await sandbox.start();
    await installAndDeploy("npm-pack", tarball(), "20.1.0");
    await installAndDeploy("git-url", gitUrl(), devDependencies["@cdktf/provider-aws"]);
  } finally {
    await sandbox.stop();
  }
}

void main();
