import { toBytes, toText } from "../template/bytes";
import { Dict, STRING_MAP, Struct } from "../template/value";
import type { DeclaredRelease } from "./declared-release";

const BUILT_IN_LABELS = ["name", "namespace", "chart"];

/** What "." is in a release's fields and values files. */
export function releaseData(release: DeclaredRelease): Struct {
  const { settings, environment } = release.helmfile;
  const { namespace, warn } = environment.invocation;
  const own = (key: string) => (): string => toBytes(release.setting(key).text().trim());
  const ofHelmfile = (key: string) => (): string => toBytes(settings.get(key).text());
  let labels: Dict | undefined;

  const fields = new Struct("state.releaseTemplateDataRelease", {
    Name: own("name"),
    Namespace: own("namespace"),
    Labels: () => (labels ??= labelsOf(release)),
    Chart: own("chart"),
    ChartVersion: own("version"),
    KubeContext: own("kubeContext"),
  });
  const warnOfChange = (): void => {
    if (settings.get("releases").list().length === 1) return;
    warn(
      release.spec.problem(
        'a template of this release changes .Values. In helmfile, other releases may see that, and here they do not. Change a "deepCopy".',
      ),
    );
  };
  return environment.templateData(
    {
      Release: () => fields,
      KubeContext: ofHelmfile("kubeContext"),
      Namespace: namespace === undefined ? ofHelmfile("namespace") : () => toBytes(namespace),
      Chart: ofHelmfile("chart"),
    },
    warnOfChange,
  );
}

function labelsOf(release: DeclaredRelease): Dict {
  const declared = [release.helmfile.settings.get("commonLabels"), release.spec.get("labels")];
  const names = new Set([...declared.flatMap((labels) => [...labels.map().keys()]), ...BUILT_IN_LABELS].map(toBytes));
  const read = (name: string): string => release.declaredLabel(name)?.text() ?? release.label(name)!;
  return new Dict(
    {
      size: names.size,
      keys: () => names,
      has: (name) => names.has(name),
      get: (name) => (names.has(name) ? toBytes(read(toText(name))) : undefined),
    },
    STRING_MAP,
  );
}
