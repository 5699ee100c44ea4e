import { IConstruct } from "constructs";
import { isPlainMap } from "../terraform/escaping";
import { checkKeys } from "../terraform/unknown-keys";

/** The keys that a map may have. A key's value is checked too if `inner` has it. */
interface Fields {
  readonly names: string[];
  readonly inner?: Record<string, Fields>;
}

const fields = (names: string, inner: Record<string, Fields> = {}): Fields => ({
  names: [...(names.match(/\w+/g) ?? []), ...Object.keys(inner)],
  inner,
});

const LABELLED = "app cluster db db_service group kubernetes node windows_desktop workload_identity".split(" ");

const CONDITIONS = fields(
  `${LABELLED.map((kind) => `${kind}_labels ${kind}_labels_expression`).join(" ")}
  account_assignments aws_role_arns azure_identities db_names db_permissions db_roles db_users desktop_groups
  gcp_service_accounts github_permissions host_groups host_sudoers join_sessions kubernetes_groups kubernetes_users
  logins mcp require_session_join spiffe windows_desktop_logins`,
  {
    impersonate: fields("roles users where"),
    kubernetes_resources: fields("api_group kind name namespace verbs"),
    request: fields(
      "annotations claims_to_roles kubernetes_resources max_duration reason roles search_as_roles suggested_reviewers thresholds",
    ),
    review_requests: fields("claims_to_roles preview_as_roles roles where"),
    rules: fields("actions resources verbs where"),
  },
);

const OPTIONS =
  fields(`cert_extensions cert_format client_idle_timeout create_db_user create_db_user_mode create_desktop_user
  create_host_user create_host_user_default_shell create_host_user_mode desktop_clipboard desktop_directory_sharing
  device_trust_mode disconnect_expired_cert enhanced_recording forward_agent idp lock max_connections
  max_kubernetes_connections max_session_ttl max_sessions mfa_verification_interval permit_x11_forwarding pin_source_ip
  port_forwarding record_session request_access request_prompt require_session_mfa ssh_file_copy ssh_port_forwarding`);

/** As of Teleport 18. */
const SPECS: Record<string, Fields> = {
  TeleportRole: fields("", { allow: CONDITIONS, deny: CONDITIONS, options: OPTIONS }),
  TeleportUser: fields("github_identities oidc_identities roles saml_identities traits trusted_device_ids"),
  TeleportProvisionToken:
    fields(`allow aws_iid_ttl azure azure_devops bitbucket bot_name bound_keypair circleci env0 gcp github
    gitlab integration join_method kubernetes oracle roles spacelift suggested_agent_matcher_labels suggested_labels
    terraform_cloud tpm`),
};

/**
 * Warns of each field that the API server would silently drop. It is not an error, since a newer Teleport may have the
 * field.
 *
 * @param kind without its version
 */
export function warnOfUnknownFields(scope: IConstruct, kind: string, spec: unknown): void {
  const visit = (path: string, value: unknown, { names, inner = {} }: Fields): void => {
    if (Array.isArray(value)) value.forEach((item, index) => visit(`${path}[${index}]`, item, { names, inner }));
    if (!isPlainMap(value)) return;
    checkKeys(scope, path, value, names);
    for (const [key, below] of Object.entries(inner)) visit(`${path}.${key}`, value[key], below);
  };
  if (kind in SPECS) visit("spec", spec, SPECS[kind]);
}
