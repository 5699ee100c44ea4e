export { type DependencyOptions } from "./ordering";
