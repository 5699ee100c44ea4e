export { type EcrLifecycleRule } from "./lifecycle-rule";
export { EcrPullThroughCache, type EcrPullThroughCacheProps } from "./pull-through-cache";
export { EcrRepositoryBase, type IEcrRepository } from "./repository-base";
export { EcrRepository, type EcrRepositoryProps } from "./repository";
