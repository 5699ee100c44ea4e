export * from "./chart-source";
export { type ClusterOptions, EksConnectionBase, type IEksConnection } from "./connection-base";
export * from "./connection-props";
export * from "./eks-connection";
export * from "./helm-chart";
export * from "./image-mirror";
export * from "./manifests";
