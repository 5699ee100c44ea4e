import { ClusterOptions } from "../cluster/connection-base";
import { DependencyOptions } from "../terraform/options";
import { ICertManager } from "./cert-manager";

export interface SignerCaProps extends ClusterOptions {
  /**
   * The issuer's name, of up to 63 characters. Changing it makes a new CA.
   *
   * In the form `example.com/my-signer`, its dots and slash become hyphens.
   */
  readonly name: string;

  /**
   * The cert-manager that runs the CA.
   *
   * @default CertManager.of(cluster)
   */
  readonly certManager?: ICertManager;

  /**
   * How long the CA's certificate lasts. It is renewed with the same key.
   *
   * @default 3650
   */
  readonly validityDays?: number;

  /**
   * The longest validity of a certificate from this CA. The CA is renewed this long before it expires,
   * so that none outlives it.
   *
   * @default - half of `validityDays`; 365 with `existingSecretName`
   */
  readonly maxCertificateDays?: number;

  /**
   * A Secret in cert-manager's namespace with the `tls.crt` and `tls.key` of a CA that you already have.
   * Terraform never reads it, so renewing that CA in time is up to you.
   *
   * @default - a new, self-signed CA
   */
  readonly existingSecretName?: string;

  /**
   * Signs the approved Kubernetes CertificateSigningRequests that name `signerName`.
   *
   * @default false
   */
  readonly signRequests?: boolean;
}

/** Who may approve requests. Set one of `group`, `user` and `serviceAccount`. */
export interface Approver extends DependencyOptions {
  /**
   * A Kubernetes group.
   *
   * @default - none
   */
  readonly group?: string;

  /**
   * A Kubernetes username.
   *
   * @default - none
   */
  readonly user?: string;

  /**
   * A service account's name.
   *
   * @default - none
   */
  readonly serviceAccount?: string;

  /**
   * The service account's namespace.
   *
   * @default - required with `serviceAccount`
   */
  readonly namespace?: string;
}
