/** Where an `EksAuthMap` grants access. The names are EKS's own for a cluster's authentication mode. */
export enum AuthMode {
  /** Entries in the aws-auth ConfigMap. */
  CONFIG_MAP = "CONFIG_MAP",
  /** Both, for the move from one to the other. */
  API_AND_CONFIG_MAP = "API_AND_CONFIG_MAP",
  /** Access entries. What this owner wrote to aws-auth earlier is removed, except for nodes. */
  API = "API",
}

/** The kind of node that uses a role, which decides its username and groups. */
export enum NodeType {
  /** Linux on EC2. */
  LINUX = "LINUX",
  /** Windows on EC2. */
  WINDOWS = "WINDOWS",
  /** A Fargate profile's pod execution role. */
  FARGATE = "FARGATE",
  /** EKS Hybrid Nodes. */
  HYBRID = "HYBRID",
  /** EKS Auto Mode. Its nodes join only through an access entry. */
  AUTO = "AUTO",
}

/** What to do about aws-auth entries that no `EksAuthMap` declares. Entries of nodes always stay. */
export enum UnmanagedEntries {
  /** Leave them. */
  KEEP = "KEEP",
  /** Leave them, and list them in a warning of every plan. */
  WARN = "WARN",
  /** Fail the plan, and list them. */
  FAIL = "FAIL",
  /** Remove them. The plan lists each one. */
  REMOVE = "REMOVE",
}

/** An EKS access policy for an access entry. */
export interface AccessPolicy {
  /** The policy's name, such as `AmazonEKSViewPolicy`, or its ARN. It names a resource, so it cannot be a token. */
  readonly policy: string;

  /**
   * The namespaces in which it holds.
   *
   * @default - the whole cluster
   */
  readonly namespaces?: string[];
}

/** What every mapping has. */
export interface MappingOptions {
  /** The IAM principal's ARN, with its path if it has one. */
  readonly arn: string;

  /**
   * Names the access entry's resource. It is needed only for an access entry whose ARN is a token.
   *
   * @default - the ARN names it
   */
  readonly key?: string;

  /**
   * Imports the access entry that the principal already has, as the cluster's creator does. It must exist at plan.
   *
   * It is not needed for aws-auth, where a mapping always replaces the entries of its ARN.
   *
   * @default false - an existing access entry fails the apply
   */
  readonly adoptExisting?: boolean;
}

/** What an IAM role or user is in Kubernetes. */
export interface IdentityMapping extends MappingOptions {
  /**
   * The Kubernetes username. It may hold `{{SessionName}}` and EKS's other placeholders.
   *
   * @default - the username that the ARN already has in aws-auth, or else one made from the ARN, as EKS makes for an access entry
   */
  readonly username?: string;

  /**
   * The Kubernetes groups. On an access entry, `system:masters` becomes the cluster admin policy.
   *
   * @default - none
   */
  readonly groups?: string[];

  /**
   * Access policies, which only an access entry can have.
   *
   * @default - none
   */
  readonly accessPolicies?: AccessPolicy[];
}

/** An IAM role whose nodes may join the cluster. */
export interface NodeRoleMapping extends MappingOptions {
  /**
   * The kind of node.
   *
   * @default NodeType.LINUX
   */
  readonly type?: NodeType;
}

/** One mapping that the code declares. A value that was given as a token is still that token. */
export interface DeclaredMapping {
  /** The IAM principal's ARN, or an account's id. */
  readonly arn: string;

  /**
   * The Kubernetes username.
   *
   * @default - the mapping gives none
   */
  readonly username?: string;

  /** The Kubernetes groups. */
  readonly groups: string[];

  /** The EKS access policies. */
  readonly accessPolicies: AccessPolicy[];

  /**
   * The kind of node.
   *
   * @default - the mapping is not a node's
   */
  readonly nodeType?: NodeType;
}
