import { cdk, javascript } from "projen";

const project = new cdk.JsiiProject({
  name: "cdktf-eks-kit",
  description:
    "CDKTF constructs that finish an EKS cluster with nothing but Terraform: access, add-ons, certificates, Windows gMSA, ECR, pod identity, Teleport and helmfile releases",
  keywords: ["cdktf", "terraform", "eks", "kubernetes", "aws-auth", "gmsa", "helmfile"],
  author: "The cdktf-eks-kit authors",
  // jsii requires both addresses. They are placeholders until the project has a public home.
  authorAddress: "https://example.org/cdktf-eks-kit",
  repositoryUrl: "https://example.org/cdktf-eks-kit.git",
  authorOrganization: true,
  license: "Apache-2.0",
  defaultReleaseBranch: "main",

  srcdir: "lib",
  libdir: "dist",
  entrypoint: "dist/index.js",
  artifactsDirectory: "artifacts",
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: "20.16.0",
  projenrcTs: true,
  projenVersion: "0.104.9", // Later versions need Node 22.
  jsiiVersion: "~5.9.0",
  typescriptVersion: "~5.9.0",
  tsconfig: {
    compilerOptions: {
      // Lets the examples import the library by its name, as users do.
      paths: { "cdktf-eks-kit": ["./lib/index.ts"] },
      // Every synth would have to load them.
      inlineSourceMap: false,
      inlineSources: false,
    },
  },

  peerDeps: [
    "cdktf@^0.21.0",
    "constructs@^10.4.2",
    "@cdktf/provider-aws@>=20.1.0 <22",
    "@cdktf/provider-helm@^12.1.2",
    "@cdktf/provider-kubernetes@^12.1.1",
    "@cdktf/provider-null@^11.0.1",
  ],
  peerDependencyOptions: { pinnedDevDependency: false },
  bundledDeps: [
    "yaml@^2",
    "tinyglobby@^0.2",
    "fastest-levenshtein@^1",
    "re2js@^2",
    "big.js@^7",
    "adler-32@^1",
    "@scure/base@^1",
    "semver@^7",
    "tar@^7",
  ],
  devDeps: [
    "@aws-sdk/client-eks@^3", // Lambda's runtime provides it to the audit's function.
    "cdktf@0.21.0",
    "cdktf-cli@0.21.0",
    "constructs@10.4.2",
    "@cdktf/provider-aws@21.22.1",
    "@cdktf/provider-helm@12.1.2",
    "@cdktf/provider-kubernetes@12.1.1",
    "@cdktf/provider-null@11.0.1",
    "@peculiar/x509@^1",
    "@swc/core@^1",
    "@swc/jest@^0.2",
    "@types/big.js@^6",
    "@types/jest@^29",
    "@types/semver@^7",
    "ajv@^8",
    "eslint@^9",
    "eslint-plugin-import-x@^4",
    "eslint-plugin-prettier@^5",
    "fast-check@^4",
    "jest@^29",
    "jsii-reflect@^1",
    "tsx@^4",
    "typescript-eslint@^8",
  ],

  prettier: true,
  prettierOptions: { settings: { printWidth: 120 } },
  // Both have a config file of their own, written by hand.
  eslint: false,
  jest: false,
  docgen: false,
  github: false,
  release: false,
  sampleCode: false,
  depsUpgrade: false,
  npmignoreEnabled: false,
  gitignore: ["/artifacts/", "cdktf.out/", "*.tfstate", "*.tfstate.*", ".terraform/"],
});

project.package.addVersion("0.3.0");
project.addDevDeps("jsii-rosetta@5.9.72"); // Later versions need Node 22.
project.defaultTask?.reset("tsx .projenrc.ts");
project.deps.removeDependency("ts-node");

project.gitignore.include("/.api/.jsii");
for (const file of ["/docs/api.md", "/docs/api/*"]) project.gitattributes.addAttributes(file, "linguist-generated");
project.package.addField("files", ["dist", "lib/**/chart/**", "lib/**/function/**", ".jsii", "CHANGELOG.md"]);

const scripts = {
  start: "tsx scripts/demo.ts",
  test: "tsx test/run.ts",
  "test:unit": "jest --selectProjects=unit --maxWorkers=2",
  // A deploy test often waits, so it takes four workers to keep two cores busy.
  // Each file loads its code anew and runs little of it often, so the optimizing compiler costs more than it saves.
  "test:deploy": "node --no-opt node_modules/jest/bin/jest.js --selectProjects=deploy --maxWorkers=4",
  typecheck: [
    "tsc --noEmit -p tsconfig.json",
    // Lambda runs this file as it is, so its types are in JSDoc.
    "tsc --noEmit --strict --checkJs --skipLibCheck --module node16 --types node lib/auth/audit/function/index.mjs",
  ].join(" && "),
  lint: "eslint .",
  // npm runs it before it packs, and when it installs from a git URL.
  prepare: [
    `node -e "fs.rmSync('dist', { recursive: true, force: true })"`,
    "jsii --silence-warnings reserved-word JSII6",
    "tsx scripts/packaging/lazy-imports.ts",
  ].join(" && "),
  compat: "tsx scripts/api/check.ts",
  "compat:save": "tsx scripts/api/save.ts",
  docs: "tsx scripts/api/reference.ts",
  bench: "npm run -s prepare && tsx scripts/bench/run.ts",
  "package:cdktn": "tsx scripts/package-cdktn.ts",
  "package:sandbox": "tsx scripts/package-sandbox.ts",
  "test:package": "tsx scripts/check-package.ts",
};
for (const [name, command] of Object.entries(scripts)) project.package.setScript(name, command);

project.synth();
