export { type DependencyOptions } from "./ordering";
export { Renamed } from "./renamed";
