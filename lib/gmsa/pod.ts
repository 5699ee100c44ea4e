import type {
  DeploymentV1SpecTemplate,
  DeploymentV1SpecTemplateSpecContainer,
} from "@cdktf/provider-kubernetes/lib/deployment-v1";
import { SERVER_NAME } from "./names";
import { GmsaWebhookProps } from "./webhook-props";

export const POD_LABELS = { "app.kubernetes.io/name": SERVER_NAME };
export const PORT_NAME = "https";

const TLS_FOLDER = "/etc/webhook/tls";
/** The image has no users, and runs as root unless told otherwise. */
const NOBODY = "65534";

/** The webhook's pod, which meets the `restricted` Pod Security level. */
export function podTemplate(props: GmsaWebhookProps, image: string, secretName: string): DeploymentV1SpecTemplate {
  const { rolloutId, tolerations = [] } = props;
  return {
    metadata: {
      labels: POD_LABELS,
      annotations: rolloutId === undefined ? undefined : { "cdktf-eks-kit/rollout-id": rolloutId },
    },
    spec: {
      serviceAccountName: SERVER_NAME,
      priorityClassName: props.priorityClassName,
      nodeSelector: { ...props.nodeSelector, "kubernetes.io/os": "linux" },
      toleration: tolerations.map((taint) => ({ ...taint, operator: taint.value === undefined ? "Exists" : "Equal" })),
      // A preference, so that a cluster with one Linux node can still roll the pods.
      topologySpreadConstraint: ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map((topologyKey) => ({
        topologyKey,
        maxSkew: 1,
        whenUnsatisfiable: "ScheduleAnyway",
        labelSelector: [{ matchLabels: POD_LABELS }],
      })),
      securityContext: {
        runAsNonRoot: true,
        runAsUser: NOBODY,
        runAsGroup: NOBODY,
        seccompProfile: { type: "RuntimeDefault" },
      },
      container: [container(props, image)],
      volume: [{ name: "tls", secret: { secretName } }],
    },
  };
}

function container(props: GmsaWebhookProps, image: string): DeploymentV1SpecTemplateSpecContainer {
  const { port = 10250, randomHostnames = false, clientQps = 30, clientBurst = 50 } = props;
  const environment = {
    TLS_CRT: `${TLS_FOLDER}/tls.crt`,
    TLS_KEY: `${TLS_FOLDER}/tls.key`,
    HTTPS_PORT: port,
    RANDOM_HOSTNAME: randomHostnames,
    QPS: clientQps,
    BURST: clientBurst,
    // At "debug" it logs every pod in full.
    LOG_LEVEL: "info",
  };
  const httpGet = { scheme: "HTTPS", path: "/health", port: PORT_NAME };
  return {
    name: "webhook",
    image,
    args: ["--cert-reload"],
    env: Object.entries(environment).map(([name, value]) => ({ name, value: String(value) })),
    port: [{ name: PORT_NAME, containerPort: port }],
    readinessProbe: { httpGet, periodSeconds: 5 },
    livenessProbe: { httpGet, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 },
    resources: { requests: { cpu: "10m", memory: "64Mi" }, limits: { memory: "256Mi" } },
    securityContext: {
      // The provider would send `false` here, which overrides the pod's setting.
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"] },
    },
    volumeMount: [{ name: "tls", mountPath: TLS_FOLDER, readOnly: true }],
  };
}
