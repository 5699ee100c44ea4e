import { IConstruct } from "constructs";
import { ISignerCa } from "../../certificates/certificate";
import { ClusterOptions } from "../../connection/connection-base";
import { DNS_LABEL } from "../../kubernetes/names";
import { checkWorkload, Toleration, WorkloadOptions } from "../../kubernetes/workload";
import { checkInteger, checkLiteral, checkMember, requireLiteralCollections, Rule } from "../../terraform/validation";

/** What happens to a pod that asks for gMSA while the webhook cannot be reached. */
export enum FailurePolicy {
  /** It is refused. */
  FAIL = "Fail",
  /** It is admitted unchecked, so that anyone who can create pods can use any account. */
  IGNORE = "Ignore",
}

/** How much the webhook logs. */
export enum GmsaLogLevel {
  ERROR = "error",
  WARN = "warn",
  /** Also logs each refused pod in full, with its environment variables. */
  INFO = "info",
  /** Also logs each admitted pod in full. */
  DEBUG = "debug",
}

/** Another name for `Toleration`. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- jsii has no type aliases
export interface GmsaToleration extends Toleration {}

export interface GmsaWebhookProps extends ClusterOptions, WorkloadOptions {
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
   * How much the webhook logs.
   *
   * @default GmsaLogLevel.WARN
   */
  readonly logLevel?: GmsaLogLevel;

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
}

const IMAGE: Rule = {
  pattern: /^[a-z0-9][\w.-]*(:\d+)?(\/[a-z0-9][\w.-]*)*(:[\w.-]+)?(@\w+:[0-9a-f]+)?$/,
  problem: 'is not an image. Use the form "registry/path:tag", without a scheme.',
};

export function checkWebhookProps(scope: IConstruct, props: GmsaWebhookProps): void {
  const { image, excludedNamespaces = [] } = props;
  checkWorkload(scope, props);
  // The pods do not run as root, so they cannot bind a lower port.
  checkInteger(scope, "port", props.port, 1024, 65535);
  for (const prop of ["replicas", "clientQps", "clientBurst"] as const) checkInteger(scope, prop, props[prop], 1);
  checkMember(scope, "failurePolicy", props.failurePolicy ?? FailurePolicy.FAIL, FailurePolicy);
  checkMember(scope, "logLevel", props.logLevel ?? GmsaLogLevel.WARN, GmsaLogLevel);
  if (image !== undefined) checkLiteral(scope, "image", image, IMAGE);
  requireLiteralCollections(scope, { excludedNamespaces });
  excludedNamespaces.forEach((name, index) => checkLiteral(scope, `excludedNamespaces[${index}]`, name, DNS_LABEL));
}
