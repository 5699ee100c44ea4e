// Takes whatever leads to a real account, cluster or state out of a synthesized stack.
import { Json } from "../support/http";

/** The attributes of an AWS provider that neither choose an account nor an endpoint. */
const KEPT_FOR_AWS = ["alias", "region", "default_tags", "ignore_tags"];

const KEPT_FOR_KUBERNETES = ["alias", "ignore_annotations", "ignore_labels"];

/** How CDKTF names the data source through which a stack reads another of its app. */
const CROSS_STACK = /^cross-stack-reference-input-(.+)/;

export interface Surroundings {
  /** Takes the place of any cluster that a provider reaches with credentials of its own. */
  readonly cluster: { name: string; host: string; certificateAuthority: string; adminToken: string };
  readonly stateFileOf: (stackName: string) => string;
  /** Stands in for the state of any other workspace. */
  readonly emptyStateFile: string;
}

/** A copy of the configuration. Its backend is for an override file to replace. */
export function isolate(configuration: Json, { cluster, stateFileOf, emptyStateFile }: Surroundings): Json {
  const copy = structuredClone(configuration);
  const { provider = {}, data = {} } = copy;
  delete copy.terraform?.backend;
  delete copy.terraform?.cloud;

  const access = {
    host: cluster.host,
    cluster_ca_certificate: cluster.certificateAuthority,
    token: cluster.adminToken,
  };
  // An EKS token is signed with the sandbox's credentials, so no real cluster takes it.
  // Any other way to sign in might reach a real cluster, so it is dropped.
  const accessOf = (block: Json = {}) =>
    block.host && JSON.stringify(block.token ?? "").includes("aws_eks_cluster_auth.")
      ? pick(block, Object.keys(access))
      : access;
  const rewrite = (name: string, change: (block: Json) => Json) => (provider[name] &&= provider[name].map(change));
  rewrite("aws", (block) => pick(block, KEPT_FOR_AWS));
  rewrite("kubernetes", (block) => ({ ...pick(block, KEPT_FOR_KUBERNETES), ...accessOf(block) }));
  rewrite("helm", (block) => ({ ...block, kubernetes: accessOf(block.kubernetes) }));

  const outputs = {
    cluster_name: cluster.name,
    cluster_endpoint: cluster.host,
    cluster_certificate_authority_data: btoa(cluster.certificateAuthority),
  };
  for (const [name, block] of Object.entries<Json>(data.terraform_remote_state ?? {})) {
    const other = CROSS_STACK.exec(name)?.[1];
    data.terraform_remote_state[name] = {
      backend: "local",
      config: { path: other ? stateFileOf(other) : emptyStateFile },
      defaults: other ? undefined : { ...block.defaults, ...outputs },
    };
  }
  return copy;
}

/** The IAM Identity Center permission sets that the stack looks up. */
export function permissionSetsIn({ data = {} }: Json): string[] {
  return Object.values<Json>(data.aws_iam_roles ?? {}).flatMap(
    ({ name_regex }) => /^\^AWSReservedSSO_\\Q(.+)\\E/.exec(name_regex)?.[1] ?? [],
  );
}

function pick(block: Json, keys: string[]): Json {
  return Object.fromEntries(Object.entries(block).filter(([key]) => keys.includes(key)));
}
