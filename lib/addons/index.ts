export { type AddonRoleOptions, ManagedAddon, type ManagedAddonProps } from "./managed-addon";
