import { ActiveDirectoryDomain } from "../../lib/gmsa";

export const DOMAIN: ActiveDirectoryDomain = {
  dnsName: "corp.example.com",
  netBiosName: "CORP",
  guid: "5f2c1a9e-7b34-4d68-9c01-3e8a6b7d2f45",
  sid: "S-1-5-21-1111111111-2222222222-3333333333",
};
