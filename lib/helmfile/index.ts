export { HelmfileReleaseSet, type HelmfileReleaseSetProps } from "./release-set";
