export { EksAuthMap, type EksAuthMapProps } from "./eks-auth-map";
export {
  type AccessPolicy,
  AuthMode,
  type IdentityMapping,
  type MappingOptions,
  type NodeRoleMapping,
  NodeType,
} from "./mappings";
