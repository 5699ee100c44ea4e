import { createPrivateKey, createPublicKey, generateKeyPairSync, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

x509.cryptoProvider.set(webcrypto as never);

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const EXTENDED_USAGES: Record<string, string> = {
  "server auth": x509.ExtendedKeyUsage.serverAuth,
  "client auth": x509.ExtendedKeyUsage.clientAuth,
};

/** What a certificate says, in the terms of cert-manager's `Certificate`. */
export interface Claims {
  readonly commonName?: string;
  readonly dnsNames?: string[];
  readonly ipAddresses?: string[];
  readonly uris?: string[];
  readonly usages?: string[];
  readonly isCA?: boolean;
  /** In hours, as in `"2160h"`. */
  readonly duration?: string;
}

/** Both in PEM. A key without a certificate signs itself. */
export interface Authority {
  readonly key: string;
  readonly certificate?: string;
}

export function newKey(): string {
  return generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  }) as string;
}

/** Signs a certificate for `key`, which is a private or a public key in PEM. */
export async function issue(claims: Claims, key: string, authority: Authority): Promise<string> {
  const subject = subjectOf(claims);
  const notBefore = new Date();
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: authority.certificate ? new x509.X509Certificate(authority.certificate).subjectName : subject,
    notBefore,
    notAfter: new Date(notBefore.getTime() + parseInt(claims.duration ?? "2160h") * 3_600_000),
    publicKey: new x509.PublicKey(createPublicKey(key).export({ type: "spki", format: "pem" }) as string),
    signingKey: (await signingKeyOf(authority.key)) as never,
    signingAlgorithm: ALGORITHM,
    extensions: extensionsFor(claims),
  });
  return `${certificate.toString("pem")}\n`;
}

/** A certificate signing request in PEM, for the names in `claims`. */
export async function newRequest(claims: Claims, key = newKey()): Promise<string> {
  const spki = createPublicKey(key).export({ type: "spki", format: "der" });
  const keys = {
    privateKey: await signingKeyOf(key),
    publicKey: await webcrypto.subtle.importKey("spki", spki, ALGORITHM, true, ["verify"]),
  } as never;
  const extensions = extensionsFor(claims).filter((found) => found instanceof x509.SubjectAlternativeNameExtension);
  const options = { name: subjectOf(claims), keys, extensions, signingAlgorithm: ALGORITHM };
  return (await x509.Pkcs10CertificateRequestGenerator.create(options)).toString("pem");
}

export function readRequest(pem: string): Claims & { key: string } {
  const request = new x509.Pkcs10CertificateRequest(pem);
  const names = request.extensions.flatMap((found) =>
    found instanceof x509.SubjectAlternativeNameExtension ? found.names.toJSON() : [],
  );
  const ofType = (wanted: string) => names.filter(({ type }) => type === wanted).map(({ value }) => value);
  return {
    commonName: request.subjectName.getField("CN")[0],
    dnsNames: ofType("dns"),
    ipAddresses: ofType("ip"),
    uris: ofType("url"),
    key: request.publicKey.toString("pem"),
  };
}

function subjectOf({ commonName }: Claims): x509.Name {
  return new x509.Name(commonName ? [{ CN: [commonName] }] : []);
}

function signingKeyOf(key: string): Promise<webcrypto.CryptoKey> {
  const pkcs8 = createPrivateKey(key).export({ type: "pkcs8", format: "der" });
  return webcrypto.subtle.importKey("pkcs8", pkcs8, ALGORITHM, false, ["sign"]);
}

function extensionsFor({
  dnsNames = [],
  ipAddresses = [],
  uris = [],
  usages = [],
  isCA = false,
}: Claims): x509.Extension[] {
  const names = [
    ...dnsNames.map((value) => ({ type: "dns" as const, value })),
    ...ipAddresses.map((value) => ({ type: "ip" as const, value })),
    ...uris.map((value) => ({ type: "url" as const, value })),
  ];
  const extendedUsages = usages.flatMap((usage) => EXTENDED_USAGES[usage] ?? []);
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  return [
    new x509.BasicConstraintsExtension(isCA, undefined, true),
    new x509.KeyUsagesExtension(isCA ? digitalSignature | keyCertSign : digitalSignature, true),
    ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names, true)] : []),
    ...(extendedUsages.length > 0 ? [new x509.ExtendedKeyUsageExtension(extendedUsages)] : []),
  ];
}
