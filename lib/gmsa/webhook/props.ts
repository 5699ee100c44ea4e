import { IConstruct } from "constructs";
import { ISignerCa } from "../../certificates/certificate";
import { ClusterOptions } from "../../connection/connection-base";
import { IImageMirror } from "../../kubernetes/image-mirror";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../../kubernetes/names";
import { fail } from "../../terraform/errors";
import { checkInteger, checkLiteral, checkMember, requireLiteralCollections, Rule } from "../../terraform/validation";

/** What happens to a pod that asks for gMSA while the webhook cannot be reached. */
export enum FailurePolicy {
  /** It is refused. */
  FAIL = "Fail",
  /** It is admitted unchecked, so that anyone who can create pods can use any account. */
  IGNORE = "Ignore",
}

/** A taint that the webhook's pods tolerate. */
export interface GmsaToleration {
  /** The taint's key. */
  readonly key: string;

  /**
   * The taint's value.
   *
   * @default - any value
   */
  readonly value?: string;

  /**
   * `NoSchedule`, `PreferNoSchedule` or `NoExecute`.
   *
   * @default - any effect
   */
  readonly effect?: string;
}

export interface GmsaWebhookProps extends ClusterOptions {
  /**
   * The CA that signs the webhook's certificate.
   *
   * @default - a `SignerCa` of its own, named "gmsa-webhook"
   */
  readonly signer?: ISignerCa;

  /**
   * Where the webhook runs. It is created if absent, and destroy leaves it.
   *
   * @default "gmsa-webhook"
   */
  readonly namespace?: string;

  /**
   * The webhook's image.
   *
   * @default "registry.k8s.io/gmsa-webhook/k8s-gmsa-webhook:v0.13.0"
   */
  readonly image?: string;

  /**
   * Mirrors for the webhook's image, and for cert-manager's unless that has a mirror of its own.
   *
   * @default - no mirror
   */
  readonly imageMirrors?: IImageMirror[];

  /**
   * The port that the pods listen on, which the control plane must be able to reach. Fargate needs another.
   *
   * @default 10250
   */
  readonly port?: number;

  /**
   * The number of pods.
   *
   * @default 2
   */
  readonly replicas?: number;

  /**
   * Namespaces whose pods are not checked. Whoever can create pods there can use any account.
   *
   * @default - none
   */
  readonly excludedNamespaces?: string[];

  /**
   * What happens to gMSA pods while the webhook is down. Other pods are never affected.
   *
   * @default FailurePolicy.FAIL
   */
  readonly failurePolicy?: FailurePolicy;

  /**
   * Gives each gMSA pod that sets no hostname a random one, so that pods sharing an account do not clash.
   *
   * @default false
   */
  readonly randomHostnames?: boolean;

  /**
   * How many requests a second each pod may make to the API server.
   *
   * @default 30
   */
  readonly clientQps?: number;

  /**
   * How many requests each pod may make to the API server in a burst.
   *
   * @default 50
   */
  readonly clientBurst?: number;

  /**
   * Labels that a node must have to run the webhook.
   *
   * @default - any Linux node
   */
  readonly nodeSelector?: Record<string, string>;

  /**
   * Taints that the pods tolerate.
   *
   * @default - none
   */
  readonly tolerations?: GmsaToleration[];

  /**
   * The pods' priority class.
   *
   * @default - the cluster's default priority
   */
  readonly priorityClassName?: string;

  /**
   * Any text. Changing it replaces the pods one by one, which makes them load a renewed certificate.
   *
   * @default - the pods are replaced only when their settings change
   */
  readonly rolloutId?: string;

  /**
   * Takes over an install that upstream's script made in `namespace`, and keeps every credential spec.
   *
   * @default false - such an install fails the apply, and is left as it was
   */
  readonly adoptExisting?: boolean;

  /**
   * How long to wait for the pods to be ready.
   *
   * @default 300
   */
  readonly timeoutSeconds?: number;
}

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
  if (image !== undefined) checkLiteral(scope, "image", image, IMAGE);
  if (priorityClassName !== undefined) checkLiteral(scope, "priorityClassName", priorityClassName, DNS_SUBDOMAIN);

  requireLiteralCollections(scope, { nodeSelector, excludedNamespaces, tolerations });
  const os = nodeSelector["kubernetes.io/os"] ?? "linux";
  if (os !== "linux")
    fail(scope, `nodeSelector asks for the OS "${os}", but the webhook runs only on Linux. Remove that label.`);
  excludedNamespaces.forEach((name, index) => checkLiteral(scope, `excludedNamespaces[${index}]`, name, DNS_LABEL));
  for (const [index, { effect }] of tolerations.entries()) {
    if (effect !== undefined) checkLiteral(scope, `tolerations[${index}].effect`, effect, TAINT_EFFECT);
  }
}
