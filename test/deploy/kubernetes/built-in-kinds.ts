// Objects that the API server stores otherwise than they are written, or will not let an update change.
import { crd } from "./support";

const POD = {
  containers: [
    {
      name: "a",
      image: "a",
      ports: [
        { containerPort: 53, protocol: "UDP" },
        { containerPort: 53, protocol: "TCP" },
      ],
      livenessProbe: { httpGet: { path: "/", port: 80 }, initialDelaySeconds: 0 },
      env: [{ name: "A", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }],
      volumeMounts: [{ name: "v", mountPath: "/v", readOnly: false }],
    },
  ],
  volumes: [
    { name: "v", emptyDir: { sizeLimit: "1024Mi" } },
    { name: "s", secret: { secretName: "x", defaultMode: 256 } },
  ],
  hostNetwork: false,
  securityContext: {},
  tolerations: [{ operator: "Exists" }],
  nodeSelector: {},
};
const template = (app: string, spec = {}) => ({
  metadata: { labels: { app }, creationTimestamp: null },
  spec: { ...POD, ...spec },
});
const object = (apiVersion: string, kind: string, rest: object, name = kind.toLowerCase()) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...rest,
});

export const BUILT_IN_OBJECTS = [
  object("batch/v1", "Job", { spec: { template: template("j", { restartPolicy: "Never" }), backoffLimit: 0 } }),
  object("batch/v1", "CronJob", {
    spec: {
      schedule: "* * 1 1 *",
      suspend: false,
      jobTemplate: { spec: { template: template("c", { restartPolicy: "Never" }) } },
    },
  }),
  object("apps/v1", "StatefulSet", {
    spec: {
      serviceName: "s",
      replicas: 0,
      selector: { matchLabels: { app: "s" } },
      template: template("s"),
      volumeClaimTemplates: [
        {
          metadata: { name: "d" },
          spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1024Mi" } } },
        },
      ],
    },
  }),
  object("apps/v1", "DaemonSet", {
    spec: {
      selector: { matchLabels: { app: "d" } },
      updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: "10%" } },
      template: template("d"),
    },
  }),
  object("v1", "PersistentVolumeClaim", {
    spec: { accessModes: ["ReadWriteOnce"], storageClassName: "", resources: { requests: { storage: "1.5Gi" } } },
  }),
  object("v1", "PersistentVolume", {
    spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "2048Mi" }, hostPath: { path: "/x" } },
  }),
  object("v1", "Service", { spec: { type: "NodePort", ports: [{ port: 80 }], selector: { a: "b" } } }),
  object("v1", "Service", { spec: { clusterIP: "None", ports: [{ port: 80, targetPort: "http" }] } }, "headless"),
  object("v1", "ServiceAccount", { automountServiceAccountToken: false, imagePullSecrets: [{ name: "x" }] }),
  object("v1", "Pod", { spec: POD }),
  object("v1", "Namespace", {}, "extra"),
  object("v1", "ResourceQuota", {
    metadata: { name: "q", namespace: "extra" },
    spec: { hard: { cpu: 1, "requests.memory": "1024Mi", pods: 1000 } },
  }),
  object("v1", "LimitRange", {
    metadata: { name: "q", namespace: "extra" },
    spec: { limits: [{ type: "Container", default: { cpu: 0.5 }, max: { cpu: "2000m" } }] },
  }),
  object("v1", "Secret", { type: "Opaque", immutable: true, data: { a: "YQ==", e: "" }, stringData: { b: "é" } }),
  object("v1", "ConfigMap", { binaryData: { a: "AAE=" }, data: { t: "e\u0301 <x> \u2028" } }, "bin"),
  object("policy/v1", "PodDisruptionBudget", { spec: { maxUnavailable: 0, selector: {} } }),
  object("networking.k8s.io/v1", "NetworkPolicy", {
    spec: { podSelector: {}, ingress: [{}], egress: [], policyTypes: ["Ingress"] },
  }),
  object("networking.k8s.io/v1", "Ingress", {
    spec: {
      rules: [
        {
          http: {
            paths: [{ path: "/", pathType: "Prefix", backend: { service: { name: "a", port: { number: 80 } } } }],
          },
        },
      ],
    },
  }),
  object("autoscaling/v2", "HorizontalPodAutoscaler", {
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "x" },
      maxReplicas: 3,
      metrics: [{ type: "Resource", resource: { name: "cpu", target: { type: "AverageValue", averageValue: "0.5" } } }],
    },
  }),
  object(
    "rbac.authorization.k8s.io/v1",
    "ClusterRole",
    {
      aggregationRule: {
        clusterRoleSelectors: [{ matchLabels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" } }],
      },
      rules: [],
    },
    "agg",
  ),
  object("rbac.authorization.k8s.io/v1", "RoleBinding", {
    roleRef: { apiGroup: "", kind: "ClusterRole", name: "view" },
    subjects: [
      { apiGroup: "", kind: "ServiceAccount", name: "a", namespace: "default" },
      { kind: "User", name: "u" },
    ],
  }),
  object("storage.k8s.io/v1", "StorageClass", {
    provisioner: "a.b/c",
    parameters: { x: "" },
    allowVolumeExpansion: false,
  }),
  object("scheduling.k8s.io/v1", "PriorityClass", { value: 1000000, globalDefault: false }),
  object(
    "apiregistration.k8s.io/v1",
    "APIService",
    {
      spec: {
        group: "none.example.org",
        version: "v1",
        groupPriorityMinimum: 100,
        versionPriority: 1,
        insecureSkipTLSVerify: false,
      },
    },
    "v1.none.example.org",
  ),
  { ...crd("Vendor"), status: { acceptedNames: { kind: "", plural: "" }, conditions: [], storedVersions: [] } },
];
