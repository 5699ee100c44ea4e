import { existsSync } from "node:fs";
import { posix, sep, win32 } from "node:path";
import { Attribute, attributesOf, Block, member } from "./blocks";

/** Something that fails, or may fail, on a worker. */
export interface Finding {
  /** Empty when it is about the whole block. */
  readonly attribute: string;
  /** Continues a sentence that starts with the place. */
  readonly message: string;
  readonly isWarning: boolean;
}

type Locals = Record<string, unknown>;
/** Returns a finding's message when the attribute breaks the rule. */
type Rule = (block: Block, attribute: Attribute, locals: Locals) => string | undefined;

const CLUSTER_PROVIDERS = ["kubernetes", "helm", "kubectl", "kustomization", "flux", "argocd"];
const USE_CONNECTION = "Use the providers of an EksConnection, which sign in without a program or a file.";
const USE_ASSET = "Put it in a TerraformAsset, and use the asset's path.";

const provisioner: Rule = ({ kind }, { keys }) => {
  if (kind !== "resource" || keys.length !== 2 || keys[0] !== "provisioner") return undefined;
  return keys[1] === "local-exec"
    ? "runs a command on the worker, which has no kubectl, helm or other tools. Use Manifests, HelmChart or a provider's resource."
    : "needs a connection from the worker to the machine. Use user data or a provider's resource.";
};

const otherProgram: Rule = ({ kind, type }, { keys }) => {
  if (kind === "provider") return undefined;
  if (type === "helm_release" && keys.join(".") === "postrender") {
    return "runs a program that the worker does not have. Put the change into a local chart.";
  }
  if (keys.length > 0) return undefined;
  if (type.startsWith("helmfile_")) return "runs helmfile, which the worker does not have. Use HelmfileReleaseSet.";
  if (type === "external" || type === "shell_script") {
    return "runs a program that the worker does not have. Compute the result at synth, or use a provider's data source.";
  }
  return undefined;
};

const localSignIn: Rule = ({ kind, type }, { keys, value }) => {
  if (kind !== "provider") return undefined;
  const key = keys[keys.length - 1];
  if (type === "aws" && keys.join(".") === "profile") {
    return `reads the profile ${JSON.stringify(value)} from ~/.aws, which the worker does not have. Use dynamic credentials.`;
  }
  if (!CLUSTER_PROVIDERS.includes(type)) return undefined;
  if (key === "exec") {
    return `signs in by running ${JSON.stringify(member(value, "command") ?? "a program")}, which the worker does not have. ${USE_CONNECTION}`;
  }
  if (["config_path", "config_paths", "kubeconfig_path"].includes(key)) {
    return `reads the kubeconfig ${JSON.stringify(value)}, which the worker does not have. ${USE_CONNECTION}`;
  }
  return undefined;
};

/** Attributes whose value is a path on the machine that runs Terraform, by `type.attribute`. */
const PATH_ATTRIBUTES = [
  /^\.source$/,
  /^helm_(release|template)\.(chart|repository|keyring|repository_(ca|cert|key)_file)$/,
  /^helm\.(plugins_path|registry_config_path|repository_config_path)$/,
  /^aws\.(shared_(config|credentials)_files|custom_ca_bundle|assume_role_with_web_identity\.web_identity_token_file)$/,
  /^aws_lambda_(function|layer_version)\.filename$/,
  /^aws_s3_(bucket_)?object\.source$/,
  /^archive_file\.source_(dir|file)$/,
  /^local_(sensitive_)?file\.(filename|source)$/,
  /^terraform_remote_state\.config\.path$/,
];
const FILE_FUNCTION =
  /\b(?:file(?:base64|exists|set|md5|sha\d+|base64sha\d+)?|templatefile)\(\s*(?:pathexpand\(\s*)?"([^"]*)"/g;

const outsidePath: Rule = ({ kind, type }, { keys, value }) => {
  if (typeof value !== "string") return undefined;
  const name = `${type}.${keys.join(".")}`;
  const isPathAttribute = (type !== "" || kind === "module") && PATH_ATTRIBUTES.some((pattern) => pattern.test(name));
  const read = hasExpression(value) ? [...value.matchAll(FILE_FUNCTION)].map(([, path]) => path) : [];
  const path = [...(isPathAttribute ? [value] : []), ...read].find(leavesTheStack) ?? (isInProject(value) && value);
  if (!path) return undefined;

  const fix = type === "terraform_remote_state" ? "Keep that state in a remote backend or a workspace." : USE_ASSET;
  return `uses ${JSON.stringify(path)}, which is outside the stack's folder and is not uploaded. ${fix}`;
};

const tokenFromDataSource: Rule = ({ kind, type }, { keys, value }, locals) => {
  if (kind !== "provider" || !CLUSTER_PROVIDERS.includes(type) || keys[keys.length - 1] !== "token") return undefined;
  const expressions = new Set([JSON.stringify(value)]);
  for (const expression of expressions) {
    const source = /\bdata\.\w+\.[\w-]+/.exec(expression)?.[0];
    if (source) {
      return `comes from ${source}, so it is saved in the plan. An EKS token expires after 15 minutes, and a later apply fails. ${USE_CONNECTION}`;
    }
    for (const [, name] of expression.matchAll(/\blocal\.([\w-]+)/g))
      expressions.add(JSON.stringify(locals[name] ?? ""));
  }
  return undefined;
};

const ERRORS = [provisioner, otherProgram, localSignIn, outsidePath];
const WARNINGS = [tokenFromDataSource];

/** What will go wrong with one block in a remote run: at most one finding for each attribute. */
export function findingsIn(block: Block, locals: Locals): Finding[] {
  const findings: Finding[] = [];
  for (const attribute of attributesOf(block.body)) {
    for (const rule of [...ERRORS, ...WARNINGS]) {
      const message = rule(block, attribute, locals);
      if (message === undefined) continue;
      findings.push({ attribute: attribute.keys.join("."), message, isWarning: WARNINGS.includes(rule) });
      break;
    }
  }
  return findings;
}

function hasExpression(text: string): boolean {
  return /(?<!\$)\$\{/.test(text);
}

function leavesTheStack(path: string): boolean {
  const relative = posix.normalize(path.replace(/^\$\{path\.(module|root|cwd)\}/, "."));
  return win32.isAbsolute(path) || /^(~|\.\.)(\/|$)/.test(relative);
}

/** Most absolute paths belong to a container or a URL. One that names a file of this project does not. */
function isInProject(text: string): boolean {
  return text.startsWith(process.cwd() + sep) && existsSync(text);
}
