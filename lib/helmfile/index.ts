export { type HelmfileReleaseSetProps } from "./release-set-props";
export { HelmfileReleaseSet } from "./release-set";
