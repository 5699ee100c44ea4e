export { type DependencyOptions } from "./options";
export { RemoteRunCheck, type RemoteRunCheckProps } from "./remote-run-check";
