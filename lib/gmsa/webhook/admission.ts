import { SERVER_NAME, UPSTREAM_NAME } from "../names";
import { FailurePolicy } from "./props";

const apiVersion = "admissionregistration.k8s.io/v1";
const POLICY_NAME = "gmsa-unchecked-containers";

export interface AdmissionOptions {
  /** Where the webhook's Service and its Certificate are. */
  readonly namespace: string;
  readonly excludedNamespaces: string[];
  readonly failurePolicy: FailurePolicy;
}

/** What makes the API server consult the webhook, and refuse what the webhook would overlook. */
export function admissionObjects(options: AdmissionOptions): Record<string, unknown>[] {
  return [
    webhookConfiguration("MutatingWebhookConfiguration", "/mutate", ["CREATE"], options),
    webhookConfiguration("ValidatingWebhookConfiguration", "/validate", ["CREATE", "UPDATE"], options),
    uncheckedContainersPolicy(options),
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata: { name: POLICY_NAME },
      spec: { policyName: POLICY_NAME, validationActions: ["Deny"] },
    },
  ];
}

function webhookConfiguration(
  kind: string,
  path: string,
  operations: string[],
  options: AdmissionOptions,
): Record<string, unknown> {
  const { namespace, failurePolicy } = options;
  return {
    apiVersion,
    kind,
    metadata: { name: UPSTREAM_NAME, annotations: { "cert-manager.io/inject-ca-from": `${namespace}/${SERVER_NAME}` } },
    webhooks: [
      {
        // Upstream's name, so that a takeover changes its entry and does not add a second.
        name: "admission-webhook.windows-gmsa.sigs.k8s.io",
        clientConfig: { service: { namespace, name: SERVER_NAME, port: 443, path } },
        rules: [podRule("pods", operations)],
        namespaceSelector: namespaceSelector(options),
        // Only gMSA pods reach the webhook, so an outage cannot block the pods that are needed to repair it.
        matchConditions: [
          { name: "asks-for-gmsa", expression: `${asksForGmsa("object.spec")} || ${anyAsks("containers")}` },
        ],
        failurePolicy,
        sideEffects: "None",
        admissionReviewVersions: ["v1"],
      },
    ],
  };
}

/** The webhook does not look at these containers, so they could carry any account's spec. */
function uncheckedContainersPolicy(options: AdmissionOptions): Record<string, unknown> {
  const advice = "cannot set gMSA fields, because the webhook does not check them. Set them on the pod.";
  return {
    apiVersion,
    kind: "ValidatingAdmissionPolicy",
    metadata: { name: POLICY_NAME },
    spec: {
      matchConstraints: {
        namespaceSelector: namespaceSelector(options),
        resourceRules: [podRule("pods", ["CREATE"]), podRule("pods/ephemeralcontainers", ["UPDATE"])],
      },
      validations: [
        { expression: `oldObject != null || !${anyAsks("initContainers")}`, message: `An init container ${advice}` },
        { expression: `!${anyAsks("ephemeralContainers")}`, message: `An ephemeral container ${advice}` },
      ],
    },
  };
}

function podRule(resource: string, operations: string[]): Record<string, unknown> {
  return { apiGroups: [""], apiVersions: ["v1"], resources: [resource], operations };
}

function namespaceSelector({ excludedNamespaces: values }: AdmissionOptions): Record<string, unknown> {
  // Even an empty list is written out, so that a takeover clears upstream's selector.
  const exclusion = { key: "kubernetes.io/metadata.name", operator: "NotIn", values };
  return { matchExpressions: values.length > 0 ? [exclusion] : [] };
}

/** CEL: whether any of the pod's containers of one sort asks for gMSA. */
function anyAsks(field: string): string {
  return `(has(object.spec.${field}) && object.spec.${field}.exists(c, ${asksForGmsa("c")}))`;
}

/** CEL: whether a pod spec or a container names a credential spec, or carries one. */
function asksForGmsa(holder: string): string {
  const context = `${holder}.securityContext`;
  const options = `${context}.windowsOptions`;
  return `(has(${context}) && has(${options}) && (has(${options}.gmsaCredentialSpecName) || has(${options}.gmsaCredentialSpec)))`;
}
