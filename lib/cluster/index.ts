export { type ChartSource } from "./chart-source";
export { type ClusterOptions, EksConnectionBase, type IEksConnection } from "./connection-base";
export {
  type EksConnectionOptions,
  type EksConnectionProps,
  type KubeconfigConnectionProps,
  type ProvidersConnectionProps,
  type RemoteStateConnectionProps,
} from "./connection-props";
export { EksConnection } from "./eks-connection";
export { HelmChart, type HelmChartProps } from "./helm-chart";
export { type IImageMirror } from "./image-mirror";
export { Manifests, type ManifestsProps } from "./manifests";
