export const API_VERSION = "cert-manager.io/v1";

export function duration(days: number): string {
  return `${days * 24}h`;
}

/** A CA that cert-manager is to make. */
export interface NewCa {
  readonly issuerName: string;
  readonly secretName: string;
  readonly validityDays: number;
  readonly renewBeforeDays: number;
}

/** A self-signed issuer, and the CA certificate that it signs. */
export function selfSignedCa(ca: NewCa): Record<string, unknown>[] {
  const bootstrap = { kind: "Issuer", name: `${ca.issuerName}-self-signed` };
  return [
    { apiVersion: API_VERSION, kind: bootstrap.kind, metadata: { name: bootstrap.name }, spec: { selfSigned: {} } },
    {
      apiVersion: API_VERSION,
      kind: "Certificate",
      metadata: { name: ca.secretName },
      spec: {
        isCA: true,
        commonName: ca.issuerName,
        secretName: ca.secretName,
        duration: duration(ca.validityDays),
        renewBefore: duration(ca.renewBeforeDays),
        // With a new key, certificates signed before the CA's renewal would no longer verify.
        privateKey: { algorithm: "ECDSA", size: 256, rotationPolicy: "Never" },
        issuerRef: bootstrap,
      },
    },
  ];
}

export function caIssuer(name: string, secretName: string): Record<string, unknown> {
  return { apiVersion: API_VERSION, kind: "ClusterIssuer", metadata: { name }, spec: { ca: { secretName } } };
}
