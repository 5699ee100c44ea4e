import { API_GROUP, KIND, PLURAL } from "./names";

/** The part of OpenAPI that a credential spec needs. */
export type Schema =
  | { readonly type: "string" }
  | { readonly type: "array"; readonly items: Schema }
  | { readonly type: "object"; readonly properties: Record<string, Schema> };

const text: Schema = { type: "string" };
const listOf = (items: Schema): Schema => ({ type: "array", items });
const record = (properties: Record<string, Schema>): Schema => ({ type: "object", properties });
const textFields = (...names: string[]): Schema => record(Object.fromEntries(names.map((name) => [name, text])));

/** The API server drops any field that is not here, so files are checked against it too. */
export const CREDSPEC_SCHEMA = record({
  CmsPlugins: listOf(text),
  DomainJoinConfig: textFields("Sid", "MachineAccountName", "Guid", "DnsTreeName", "DnsName", "NetBiosName"),
  ActiveDirectoryConfig: record({
    GroupManagedServiceAccounts: listOf(textFields("Name", "Scope")),
    HostAccountConfig: textFields("PortableCcgVersion", "PluginGUID", "PluginInput"),
  }),
});

const schema = { openAPIV3Schema: record({ credspec: CREDSPEC_SCHEMA }) };

export const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: {
    name: `${PLURAL}.${API_GROUP}`,
    // The API server demands this of any group under k8s.io.
    annotations: {
      "api-approved.kubernetes.io":
        "https://github.com/kubernetes/enhancements/tree/master/keps/sig-windows/689-windows-gmsa",
    },
  },
  spec: {
    group: API_GROUP,
    scope: "Cluster",
    names: { kind: KIND, plural: PLURAL },
    versions: [
      { name: "v1alpha1", served: true, storage: false, deprecated: true, schema },
      { name: "v1", served: true, storage: true, schema },
    ],
  },
};
