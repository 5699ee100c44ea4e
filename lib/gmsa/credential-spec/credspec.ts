import { Token } from "cdktf";
import { hcl } from "../../terraform/expression";
import { Rule } from "../../terraform/validation";

/** An Active Directory domain, as PowerShell's `Get-ADDomain` describes it. */
export interface ActiveDirectoryDomain {
  /** The domain's DNS name (`DNSRoot`), such as `corp.example.com`. */
  readonly dnsName: string;

  /** The domain's NetBIOS name (`NetBIOSName`), such as `CORP`. */
  readonly netBiosName: string;

  /** The domain's GUID (`ObjectGUID`), without braces. */
  readonly guid: string;

  /** The domain's security identifier (`DomainSID`). */
  readonly sid: string;

  /**
   * The DNS name of the domain's forest (`Forest`).
   *
   * @default - the same as `dnsName`
   */
  readonly forestName?: string;
}

/** A credential spec in Windows's own spelling. */
export interface Credspec {
  readonly CmsPlugins: string[];
  readonly DomainJoinConfig: Record<string, string>;
  readonly ActiveDirectoryConfig: {
    readonly GroupManagedServiceAccounts: Record<string, string>[];
    readonly HostAccountConfig?: Record<string, string>;
  };
}

/** AWS's plugin for Windows's Container Credential Guard, which EKS's Windows images include. */
const AWS_PLUGIN_GUID = "{859E1386-BDB4-49E8-85C7-3070B13920E1}";

export const ACCOUNT_NAME: Rule = {
  pattern: /^[^\s"/\\[\]:;|=,+*?<>@$]{1,15}\$?$/,
  problem: 'is not a gMSA\'s name. Use the account alone, without its domain, in up to 15 characters: "WebApp01".',
};

export const SID: Rule = {
  pattern: /^S-1-5-21(-\d{1,10}){3,4}$/,
  problem: 'is not a domain\'s SID. Use (Get-ADDomain).DomainSID, such as "S-1-5-21-1004336348-1177238915-682003330".',
};

export const GUID: Rule = {
  pattern: /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i,
  problem: "is not a GUID. Use (Get-ADDomain).ObjectGUID, without braces: hex digits in groups of 8-4-4-4-12.",
};

export const DOMAIN_NAME: Rule = {
  pattern: /^[\w-]{1,63}(\.[\w-]{1,63})*$/,
  maxLength: 253,
  problem: 'is not a DNS name. Use (Get-ADDomain).DNSRoot or .Forest, such as "corp.example.com".',
};

export const NETBIOS_NAME: Rule = {
  pattern: /^[^\s\\/:*?"<>|]{1,15}$/,
  problem: 'is not a NetBIOS name. Use (Get-ADDomain).NetBIOSName, which has up to 15 characters, such as "CORP".',
};

export const CREDENTIAL_ARN: Rule = {
  pattern:
    /^arn:aws[a-z-]*:(secretsmanager:[a-z0-9-]+:\d{12}:secret:[\w/+=.@!-]+-[A-Za-z0-9]{6}|ssm:[a-z0-9-]+:\d{12}:parameter\/[\w/.-]+)$/,
  problem:
    "is not the ARN of a Secrets Manager secret or an SSM parameter. Use the whole ARN; a secret's ends in six random characters.",
};

export function credspecFor(accountName: string, domain: ActiveDirectoryDomain): Credspec {
  const Name = Token.isUnresolved(accountName) ? hcl`trimsuffix(${accountName}, "$")` : accountName.replace(/\$$/, "");
  return {
    CmsPlugins: ["ActiveDirectory"],
    DomainJoinConfig: {
      Sid: domain.sid,
      MachineAccountName: Name,
      Guid: domain.guid,
      DnsTreeName: domain.forestName ?? domain.dnsName,
      DnsName: domain.dnsName,
      NetBiosName: domain.netBiosName,
    },
    ActiveDirectoryConfig: {
      GroupManagedServiceAccounts: [domain.dnsName, domain.netBiosName].map((Scope) => ({ Name, Scope })),
    },
  };
}

/** The same spec for nodes outside the domain, which sign in with the login at `credentialArn`. */
export function domainless(credspec: Credspec, credentialArn: string): Credspec {
  const HostAccountConfig = {
    PortableCcgVersion: "1",
    PluginGUID: AWS_PLUGIN_GUID,
    PluginInput: JSON.stringify({ credentialArn }),
  };
  return { ...credspec, ActiveDirectoryConfig: { ...credspec.ActiveDirectoryConfig, HostAccountConfig } };
}

/** The ARN that a domainless spec gives to AWS's plugin. */
export function credentialArnIn(credspec: Credspec): string | undefined {
  const input = credspec.ActiveDirectoryConfig.HostAccountConfig?.PluginInput ?? "";
  return /"credentialArn"\s*:\s*"([^"]*)"/i.exec(input)?.[1];
}
