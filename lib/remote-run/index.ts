export { RemoteRunCheck, type RemoteRunCheckProps } from "./remote-run-check";
