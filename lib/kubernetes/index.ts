export { type ChartSource } from "./chart-source";
export { HelmChart, type HelmChartProps } from "./helm-chart";
export { type IImageMirror } from "./image-mirror";
export { Manifests, type ManifestsProps } from "./manifests/manifests";
