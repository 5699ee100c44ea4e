import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Token } from "cdktf";
import { ChartSource, isFullVersion } from "../../kubernetes/chart-source";
import { describePath } from "../problem";
import { isDirectory, isRemote, readYaml } from "../yaml/files";
import { Helmfile } from "../read/helmfiles";
import { checkKeys, REPOSITORY_KEYS } from "../read/keys";
import { EMPTY_MAP, YamlNode } from "../yaml/node";
import { DeclaredRelease } from "./declared-release";

export interface ReleaseChart {
  readonly source: ChartSource;
  readonly login?: { readonly username: string; readonly password: string; readonly passCredentials?: boolean };
}

/** Where a release's chart comes from. */
export function readReleaseChart(release: DeclaredRelease): ReleaseChart {
  const { directory, repositories } = release.helmfile;
  const node = release.setting("chart");
  const chart = node.text().trim();
  if (!chart) throw node.problem(`${release.id} has no "chart". Add one.`);

  if (chart.startsWith("oci://")) return { source: ociSource(chart, release) };
  if (/^https?:\/\/.*\.tgz$/.test(chart)) return { source: { name: chart } };
  if (isRemote(chart)) {
    throw node.problem(`the chart "${chart}" needs go-getter or a plugin. Keep a copy beside the helmfile.`);
  }

  const [alias, ...rest] = chart.split("/");
  const repository = repositories.get(alias);
  const path = resolve(directory, chart);
  if (isDirectory(path) || (!repository && existsSync(path))) return { source: { path: checkLocalChart(path, node) } };
  if (!repository || rest.length === 0) {
    throw node.problem(
      `the chart "${chart}" is not a folder in ${describePath(directory)}, and "repositories" has no "${alias}". ` +
        "Correct the path, or add the repository.",
    );
  }

  checkKeys(repository, REPOSITORY_KEYS);
  const url = repository.get("url").text().replace(/\/+$/, "");
  const name = rest.join("/");
  if (repository.get("oci").boolean() || url.startsWith("oci://")) {
    return {
      source: ociSource(`oci://${url.replace(/^oci:\/\//, "")}/${name}`, release),
      login: readLogin(repository),
    };
  }
  if (!/^https?:\/\//.test(url) && !Token.isUnresolved(url)) {
    throw repository
      .get("url")
      .problem(`the repository URL "${url}" needs a Helm plugin. Use an https:// URL, or "oci: true" for a registry.`);
  }
  return { source: { repository: url, name, version: readVersion(release, name) }, login: readLogin(repository) };
}

function ociSource(reference: string, release: DeclaredRelease): ChartSource {
  const lastSlash = reference.lastIndexOf("/");
  const lastPart = reference.slice(lastSlash + 1);
  const repository = reference.slice(0, lastSlash);
  if (lastPart.includes("@")) return { repository, name: lastPart };
  const [name, tag] = lastPart.split(":");
  return { repository, name, version: tag ?? readVersion(release, name) };
}

function readLogin(repository: YamlNode): ReleaseChart["login"] {
  const [username, password] = ["username", "password"].map((key) => repository.get(key).text());
  if (!username && !password) return undefined;
  if (password.startsWith("ref+")) {
    throw repository
      .get("password")
      .problem(
        '"ref+" values are fetched by vals. Write {{ requiredEnv "NAME" }}, and pass a token in the "env" prop.',
      );
  }
  return { username, password, passCredentials: repository.get("passCredentials").boolean() };
}

function readVersion(release: DeclaredRelease, chartName: string): string | undefined {
  const node = release.setting("version");
  const version = node.text().trim();
  if (isFullVersion(version) || Token.isUnresolved(version)) return version;

  const locked = lockedVersions(release.helmfile).get(chartName);
  if (locked?.size === 1) return [...locked][0];
  if (version) {
    throw node.problem(
      `the version "${version}" of ${release.id} is a range, which the Helm provider cannot plan. ` +
        'Write one version in full, such as "1.2.3", or lock it with "helmfile deps".',
    );
  }
  release.helmfile.environment.invocation.warn(
    node.problem(`${release.id} has no "version", so which chart it gets depends on the day. Pin one.`),
  );
  return undefined;
}

const lockFiles = new WeakMap<Helmfile, Map<string, Set<string>>>();

/** The versions of each chart in the lock file that `helmfile deps` writes. */
function lockedVersions(helmfile: Helmfile): Map<string, Set<string>> {
  let versions = lockFiles.get(helmfile);
  if (versions) return versions;

  const defaultName = `${basename(helmfile.file).replace(/(\.ya?ml)?(\.gotmpl)?$/, "")}.lock`;
  const file = resolve(helmfile.directory, helmfile.settings.get("lockFilePath").text() || defaultName);
  versions = new Map();
  for (const dependency of readOptionalYaml(file).get("dependencies").list()) {
    const name = dependency.get("name").text();
    versions.set(name, (versions.get(name) ?? new Set<string>()).add(dependency.get("version").text()));
  }
  lockFiles.set(helmfile, versions);
  return versions;
}

function checkLocalChart(path: string, node: YamlNode): string {
  if (!isDirectory(path)) throw node.problem(`${describePath(path)} is a file. Unpack the chart, and name its folder.`);
  const manifest = join(path, "Chart.yaml");
  if (!existsSync(manifest)) {
    throw node.problem(
      `${describePath(path)} has no Chart.yaml. Make it a chart, or apply its objects with Manifests.`,
    );
  }
  const vendored = isDirectory(join(path, "charts")) ? readdirSync(join(path, "charts")) : [];
  for (const dependency of readOptionalYaml(manifest).get("dependencies").list()) {
    const name = dependency.get("name").text();
    if (!vendored.some((entry) => entry === name || entry.startsWith(`${name}-`))) {
      throw dependency.problem(`the dependency "${name}" is not in charts/. Run "helm dependency build" before synth.`);
    }
  }
  return path;
}

function readOptionalYaml(file: string): YamlNode {
  if (!existsSync(file)) return EMPTY_MAP;
  return readYaml(file) ?? EMPTY_MAP;
}
