/** How a service account's pods get the credentials of an IAM role. */
export enum IdentityMethod {
  /** EKS Pod Identity. It needs the agent add-on, and does not work on Fargate or Windows. */
  POD_IDENTITY = "POD_IDENTITY",
  /** IAM roles for service accounts. It needs the cluster's OIDC provider in IAM. */
  IRSA = "IRSA",
}

export interface IdentityOptions {
  /**
   * How pods get their credentials.
   *
   * @default IdentityMethod.POD_IDENTITY
   */
  readonly method?: IdentityMethod;

  /**
   * Installs the `eks-pod-identity-agent` add-on, once for the connection. For Pod Identity.
   *
   * @default false - the cluster has the agent
   */
  readonly createAgentAddon?: boolean;

  /**
   * Registers the cluster's OIDC issuer in IAM, once for the connection. For IRSA.
   *
   * @default false - it is registered, as terraform-aws-eks does by default
   */
  readonly createOidcProvider?: boolean;
}
