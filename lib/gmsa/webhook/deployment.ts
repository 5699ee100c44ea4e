import { Token } from "cdktf";
import { placementOf } from "../../kubernetes/workload";
import { hcl } from "../../terraform/expression";
import { SERVER_NAME } from "../names";
import { GmsaLogLevel, GmsaWebhookProps } from "./props";

export const POD_LABELS = { "app.kubernetes.io/name": SERVER_NAME };
export const PORT_NAME = "https";

const TLS_FOLDER = "/etc/webhook/tls";
/** The image has no users, and runs as root unless told otherwise. */
const NOBODY = 65534;

/** The webhook's Deployment, whose pods meet the `restricted` Pod Security level. */
export function deploymentObject(props: GmsaWebhookProps, image: string, secretName: string): Record<string, unknown> {
  const { replicas = 2, rolloutId } = props;
  const annotations = rolloutId === undefined ? undefined : { "cdktf-eks-kit/rollout-id": rolloutId };
  const pod = {
    ...scheduling(props),
    serviceAccountName: SERVER_NAME,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: NOBODY,
      runAsGroup: NOBODY,
      seccompProfile: { type: "RuntimeDefault" },
    },
    containers: [container(props, image)],
    volumes: [{ name: "tls", secret: { secretName } }],
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: SERVER_NAME, labels: POD_LABELS },
    spec: {
      replicas,
      selector: { matchLabels: POD_LABELS },
      template: { metadata: { labels: POD_LABELS, annotations }, spec: pod },
    },
  };
}

function scheduling(props: GmsaWebhookProps): Record<string, unknown> {
  return {
    priorityClassName: props.priorityClassName,
    ...placementOf(props),
    // A preference, so that a cluster with one Linux node can still roll the pods.
    topologySpreadConstraints: ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map((topologyKey) => ({
      topologyKey,
      maxSkew: 1,
      whenUnsatisfiable: "ScheduleAnyway",
      labelSelector: { matchLabels: POD_LABELS },
    })),
  };
}

function container(props: GmsaWebhookProps, image: string): Record<string, unknown> {
  const { port = 10250, randomHostnames = false, clientQps = 30, clientBurst = 50 } = props;
  const environment = {
    TLS_CRT: `${TLS_FOLDER}/tls.crt`,
    TLS_KEY: `${TLS_FOLDER}/tls.key`,
    HTTPS_PORT: port,
    RANDOM_HOSTNAME: randomHostnames,
    QPS: clientQps,
    BURST: clientBurst,
    LOG_LEVEL: props.logLevel ?? GmsaLogLevel.WARN,
  };
  const httpGet = { scheme: "HTTPS", path: "/health", port: PORT_NAME };
  return {
    name: "webhook",
    image,
    args: ["--cert-reload"],
    env: Object.entries(environment).map(([name, value]) => ({ name, value: asText(value) })),
    ports: [{ name: PORT_NAME, containerPort: port }],
    readinessProbe: { httpGet, periodSeconds: 5 },
    livenessProbe: { httpGet, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 },
    resources: props.resources ?? { requests: { cpu: "10m", memory: "64Mi" }, limits: { memory: "256Mi" } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [{ name: "tls", mountPath: TLS_FOLDER, readOnly: true }],
  };
}

function asText(value: string | number | boolean): string {
  return Token.isUnresolved(value) ? hcl`tostring(${value})` : String(value);
}
