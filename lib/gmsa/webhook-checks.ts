import { IConstruct } from "constructs";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../cluster/names";
import { check, checkInteger, checkMember, checkWrittenOut, Rule } from "../terraform/checks";
import { fail } from "../terraform/errors";
import { FailurePolicy, GmsaWebhookProps } from "./webhook-props";

const IMAGE: Rule = {
  pattern: /^[a-z0-9][\w.-]*(:\d+)?(\/[a-z0-9][\w.-]*)*(:[\w.-]+)?(@\w+:[0-9a-f]+)?$/,
  problem: 'is not an image. Use the form "registry/path:tag", without a scheme.',
};

const TAINT_EFFECT: Rule = {
  pattern: /^(NoSchedule|PreferNoSchedule|NoExecute)$/,
  problem: "is not a taint's effect. Use NoSchedule, PreferNoSchedule or NoExecute.",
};

export function checkWebhookProps(scope: IConstruct, props: GmsaWebhookProps): void {
  const { image, priorityClassName, nodeSelector = {}, excludedNamespaces = [], tolerations = [] } = props;
  // The pods do not run as root, so they cannot bind a lower port.
  checkInteger(scope, "port", props.port, 1024, 65535);
  for (const prop of ["replicas", "clientQps", "clientBurst", "timeoutSeconds"] as const) {
    checkInteger(scope, prop, props[prop], 1);
  }
  checkMember(scope, "failurePolicy", props.failurePolicy ?? FailurePolicy.FAIL, FailurePolicy);
  if (image !== undefined) check(scope, "image", image, IMAGE);
  if (priorityClassName !== undefined) check(scope, "priorityClassName", priorityClassName, DNS_SUBDOMAIN);

  checkWrittenOut(scope, { nodeSelector, excludedNamespaces, tolerations });
  const os = nodeSelector["kubernetes.io/os"] ?? "linux";
  if (os !== "linux")
    fail(scope, `nodeSelector asks for the OS "${os}", but the webhook runs only on Linux. Remove that label.`);
  excludedNamespaces.forEach((name, index) => check(scope, `excludedNamespaces[${index}]`, name, DNS_LABEL));
  for (const [index, { effect }] of tolerations.entries()) {
    if (effect !== undefined) check(scope, `tolerations[${index}].effect`, effect, TAINT_EFFECT);
  }
}
