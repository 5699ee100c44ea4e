import { AwsOptions } from "../iam/options";
import { DependencyOptions } from "../terraform/options";
import { IGmsaWebhook } from "./webhook";

/** An Active Directory domain, as PowerShell's `Get-ADDomain` describes it. */
export interface ActiveDirectoryDomain {
  /** `DNSRoot`, such as `corp.example.com`. */
  readonly dnsName: string;

  /** `NetBIOSName`, such as `CORP`. */
  readonly netBiosName: string;

  /** `ObjectGUID`. */
  readonly guid: string;

  /** `DomainSID`. */
  readonly sid: string;

  /**
   * `Forest`.
   *
   * @default - the same as `dnsName`
   */
  readonly forestName?: string;
}

/** Give either `file`, or `accountName` and `domain`. */
export interface GmsaCredentialSpecProps extends AwsOptions {
  /** The webhook that serves the spec. */
  readonly webhook: IGmsaWebhook;

  /** The name by which pods ask for it. */
  readonly name: string;

  /**
   * The JSON file that `New-CredentialSpec` saved, absolute or relative to cdktf.json. It is read at synth.
   *
   * @default - the spec is built from `accountName` and `domain`
   */
  readonly file?: string;

  /**
   * The gMSA's name, with or without its closing `$`.
   *
   * @default - taken from `file`
   */
  readonly accountName?: string;

  /**
   * The gMSA's domain.
   *
   * @default - taken from `file`
   */
  readonly domain?: ActiveDirectoryDomain;

  /**
   * The Secrets Manager secret or SSM parameter with the login that fetches the gMSA's password.
   * With it, the nodes need not join the domain.
   *
   * @default - the one that `file` names; otherwise the nodes must be in the domain
   */
  readonly credentialArn?: string;

  /**
   * Takes over a credential spec of this name that something else made.
   *
   * @default false - such a spec fails the apply
   */
  readonly adoptExisting?: boolean;
}

/** The service account whose pods may use a credential spec. */
export interface GmsaUser extends DependencyOptions {
  /** Its namespace, which must exist. */
  readonly namespace: string;

  /** Its name. It need not exist yet. */
  readonly serviceAccount: string;
}

/** What goes under `securityContext.windowsOptions`, on a pod or a container. */
export interface GmsaWindowsOptions {
  /** The credential spec's name. The webhook adds its contents. */
  readonly gmsaCredentialSpecName: string;
}
