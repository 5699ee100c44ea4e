import type { Release } from "@cdktf/provider-helm/lib/release";
import type { ClusterRoleBindingV1 } from "@cdktf/provider-kubernetes/lib/cluster-role-binding-v1";
import { TerraformStack, Token } from "cdktf";
import { Construct } from "constructs";
import { checkConnection, ClusterOptions, IEksConnection } from "../connection/connection-base";
import { ownManifests } from "../kubernetes/manifests/manifests";
import { DNS_SUBDOMAIN } from "../kubernetes/names";
import { releaseNameFor } from "../kubernetes/release-names";
import { childIdFor } from "../terraform/child-id";
import { fail } from "../terraform/errors";
import { local, replaceMatches } from "../terraform/expression";
import { checkLiteral, checkLiteralOrToken } from "../terraform/validation";
import { Approver, grantApproval } from "./approval";
import { CertManager, ICertManager } from "./cert-manager";
import { CertificateOptions, ISignerCa, SignedCertificate } from "./certificate";
import { checkDays, SIGNER_NAME } from "./checks";
import { caIssuer, selfSignedCa } from "./objects";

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

/** A private certificate authority, run by cert-manager. Its key is made in the cluster and stays there. */
export class SignerCa extends Construct implements ISignerCa {
  public readonly cluster: IEksConnection;
  public readonly issuerName: string;
  public readonly maxCertificateDays: number;
  public readonly certManager: ICertManager;

  /** The `signerName` for a CertificateSigningRequest. It is served only with `signRequests`. */
  public readonly signerName: string;

  /** The Secret with the CA's certificate and key, in cert-manager's `clusterResourceNamespace`. */
  public readonly secretName: string;

  /** The underlying resource, for overrides. */
  public readonly release: Release;

  private readonly signsRequests: boolean;

  constructor(scope: Construct, id: string, props: SignerCaProps) {
    super(scope, id);
    const { name, existingSecretName } = props;
    this.cluster = checkConnection(this, props.cluster);
    checkLiteral(this, "name", name, SIGNER_NAME);
    this.issuerName = Token.isUnresolved(name)
      ? local(this, "IssuerName", replaceMatches(name, /[./]/, "-"))
      : name.replace(/[./]/g, "-");
    this.signerName = `clusterissuers.cert-manager.io/${this.issuerName}`;
    this.secretName = checkLiteral(
      this,
      "existingSecretName",
      existingSecretName ?? `${this.issuerName}-ca`,
      DNS_SUBDOMAIN,
    );

    const validityDays = this.validityDays(props);
    this.maxCertificateDays = this.certificateDays(props, validityDays);
    this.certManager = this.findCertManager(props);
    this.signsRequests = props.signRequests ?? false;
    if (this.signsRequests) this.certManager.enableRequestSigning();

    const { issuerName, secretName, maxCertificateDays: renewBeforeDays } = this;
    const newCa = validityDays ? selfSignedCa({ issuerName, secretName, validityDays, renewBeforeDays }) : [];
    this.release = ownManifests(this, "Default", {
      cluster: this.cluster,
      dependsOn: [this.certManager, ...(props.dependsOn ?? [])],
      name: releaseNameFor("signer-ca", issuerName),
      namespace: this.certManager.clusterResourceNamespace,
      manifests: [...newCa, caIssuer(issuerName, secretName)],
    }).release;
    checkLiteralOrToken(this, "name", name, SIGNER_NAME, this.release);
  }

  public get fqn(): string {
    return this.release.fqn;
  }

  /**
   * Issues a certificate for a workload.
   *
   * @param id names the certificate's resource, so keep it fixed
   */
  public addCertificate(id: string, options: CertificateOptions): SignedCertificate {
    return new SignedCertificate(this, childIdFor(this, "addCertificate", id), { ...options, signer: this });
  }

  /**
   * Lets someone approve the CertificateSigningRequests for `signerName`. cert-manager approves none itself.
   *
   * @param id names the grant's resource, so keep it fixed
   */
  public grantApprove(id: string, approver: Approver): ClusterRoleBindingV1 {
    if (!this.signsRequests) fail(this, "grantApprove has no effect while requests are not signed. Set signRequests.");
    return grantApproval(this, this.signerName, id, approver);
  }

  /** Unknown for a CA that the user brings. */
  private validityDays({ validityDays, existingSecretName }: SignerCaProps): number | undefined {
    if (existingSecretName === undefined) return checkDays(this, "validityDays", validityDays ?? 3650, 2);
    if (validityDays === undefined) return undefined;
    return fail(
      this,
      `validityDays ${validityDays} cannot change the CA in existingSecretName. Remove one of the two.`,
    );
  }

  private certificateDays({ maxCertificateDays }: SignerCaProps, validityDays?: number): number {
    if (validityDays === undefined) return checkDays(this, "maxCertificateDays", maxCertificateDays ?? 365);
    const days = maxCertificateDays ?? Math.floor(validityDays / 2);
    return checkDays(this, "maxCertificateDays", days, 1, validityDays - 1);
  }

  private findCertManager({ certManager = CertManager.of(this.cluster) }: SignerCaProps): ICertManager {
    if (TerraformStack.of(certManager) === TerraformStack.of(this)) return certManager;
    return fail(
      this,
      `certManager "${certManager.node.path}" belongs to another stack. Use CertManager.existing in this one.`,
    );
  }
}
