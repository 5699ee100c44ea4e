import * as fs from "node:fs";
import * as path from "node:path";
import { KUBERNETES_PROVIDER_VERSIONS } from "../../test/sandbox/programs";
import { REPOSITORY_ROOT } from "../../test/sandbox/support/paths";
import { pack, run } from "./pack";

const PROVIDERS = { helm: "3.1.1", kubernetes: KUBERNETES_PROVIDER_VERSIONS[3], null: "3.2.4" };

/**
 * Stand-ins for the fork's Helm, Kubernetes and null bindings, as archives. They come from the generator that
 * makes the published ones, and hold only the modules that the library imports.
 *
 * @param project has cdktn-cli and TypeScript
 * @param env has Node 22, Terraform and the sandbox's providers
 */
export function generateBindings(project: string, env: NodeJS.ProcessEnv): string[] {
  const terraformProviders = Object.entries(PROVIDERS).map(([name, version]) => `hashicorp/${name}@${version}`);
  const settings = { language: "typescript", app: "node main.js", sendCrashReports: "false", terraformProviders };
  fs.writeFileSync(path.join(project, "cdktf.json"), JSON.stringify(settings));
  run(project, "node", ["node_modules/.bin/cdktn", "get"], env);

  const source = fs
    .readdirSync(path.join(REPOSITORY_ROOT, "lib"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => fs.readFileSync(path.join(REPOSITORY_ROOT, "lib", file), "utf8"))
    .join("");

  return Object.keys(PROVIDERS).map((name) => {
    const [generated, folder] = [path.join(".gen/providers", name), path.join(project, "bindings", name)];
    const modules = new Set(source.match(new RegExp(`(?<=provider-${name}/lib/)[\\w-]+`, "g")));
    const options = `--noCheck --declaration --target es2022 --module node16 --rootDir ${generated} --outDir`.split(
      " ",
    );
    const files = [...modules].map((module) => path.join(generated, module, "index.ts"));
    run(project, "node", ["node_modules/.bin/tsc", ...options, path.join(folder, "lib"), ...files], env);
    fs.writeFileSync(
      path.join(folder, "package.json"),
      JSON.stringify({ name: `@cdktn/provider-${name}`, version: "12.0.0" }),
    );
    return pack(folder, project);
  });
}
