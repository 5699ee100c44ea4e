export {
  type ActiveDirectoryDomain,
  type GmsaCredentialSpecProps,
  type GmsaUser,
  type GmsaWindowsOptions,
} from "./credential-spec-props";
export { GmsaCredentialSpec } from "./credential-spec";
export { FailurePolicy, type GmsaToleration, type GmsaWebhookProps } from "./webhook-props";
export { GmsaWebhook, type IGmsaWebhook } from "./webhook";
