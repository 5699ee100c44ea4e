export { type Approver } from "./approval";
export { CertManager, type CertManagerProps, type ExistingCertManagerProps, type ICertManager } from "./cert-manager";
export {
  type CertificateOptions,
  CertificateUsage,
  type ISignerCa,
  SignedCertificate,
  type SignedCertificateProps,
} from "./certificate";
export { type ExistingSignerCaProps, SignerCaBase } from "./signer-base";
export { SignerCa, type SignerCaProps } from "./signer-ca";
