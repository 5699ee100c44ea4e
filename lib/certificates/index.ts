export { type CertManagerProps, type ExistingCertManagerProps } from "./cert-manager-props";
export { CertManager, type ICertManager } from "./cert-manager";
export {
  type CertificateOptions,
  CertificateUsage,
  type ISignerCa,
  SignedCertificate,
  type SignedCertificateProps,
} from "./certificate";
export { type Approver, type SignerCaProps } from "./signer-ca-props";
export { SignerCa } from "./signer-ca";
