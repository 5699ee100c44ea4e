import { parse } from "yaml";
import { Caller, SESSION_NAME } from "../aws/account";
import { Json } from "../support/http";

export type AuthenticationMode = "CONFIG_MAP" | "API_AND_CONFIG_MAP" | "API";

/** Who a caller is in Kubernetes. */
export interface Identity {
  readonly username: string;
  readonly groups: string[];
}

/** An access entry, with what EKS keeps beside it. */
export interface StoredAccessEntry {
  readonly description: Json;
  /** By the policy's ARN. */
  readonly policies: Map<string, { readonly description: Json; readonly worksFrom: number }>;
  readonly worksFrom: number;
  /** False once the principal has been deleted, even if another has its name. */
  hasPrincipal(): Promise<boolean>;
}

/** Maps callers to Kubernetes identities as EKS does: by access entries and aws-auth, as the mode says. */
export class Identities {
  public mode: AuthenticationMode = "CONFIG_MAP";
  /** How long a new access entry or policy association takes to work. */
  public delaySeconds = 0;
  /** By the principal's ARN. */
  public readonly accessEntries = new Map<string, StoredAccessEntry>();

  constructor(private readonly readAwsAuth: () => Promise<Record<string, string>>) {}

  public async of(caller: Caller): Promise<Identity | undefined> {
    const entry = await this.workingEntry(caller.arn);
    const template = entry
      ? { username: entry.description.username, groups: entry.description.kubernetesGroups }
      : this.mode === "API"
        ? undefined
        : inAwsAuth(await this.readAwsAuth(), caller);
    const fill = (text: string) =>
      text
        .replaceAll(/\{\{SessionName(Raw)?\}\}/g, SESSION_NAME)
        .replaceAll("{{AccountID}}", caller.account)
        .replaceAll("{{EC2PrivateDNSName}}", "ip-10-0-0-1.ec2.internal");
    return template && { username: fill(template.username), groups: template.groups.map(fill) };
  }

  /** The policy associations that work for a principal now. */
  public async policiesOf(arn: string): Promise<Json[]> {
    const policies = [...((await this.workingEntry(arn))?.policies.values() ?? [])];
    return policies.filter(({ worksFrom }) => worksFrom <= Date.now()).map(({ description }) => description);
  }

  private async workingEntry(arn: string): Promise<StoredAccessEntry | undefined> {
    const entry = this.mode === "CONFIG_MAP" ? undefined : this.accessEntries.get(arn);
    return entry && entry.worksFrom <= Date.now() && (await entry.hasPrincipal()) ? entry : undefined;
  }
}

function inAwsAuth(data: Record<string, string>, { canonicalArn, account }: Caller): Identity | undefined {
  for (const [section, arnField] of [
    ["mapRoles", "rolearn"],
    ["mapUsers", "userarn"],
  ]) {
    const entry = itemsOf(data[section])
      .reverse()
      .find((item) => field(item, arnField)?.toLowerCase() === canonicalArn.toLowerCase());
    if (entry) return { username: field(entry, "username") ?? "", groups: field(entry, "groups") || [] };
  }
  return itemsOf(data.mapAccounts).includes(account) ? { username: canonicalArn, groups: [] } : undefined;
}

/** One error empties the whole section. */
function itemsOf(text = ""): Json[] {
  try {
    const items = parse(text, { schema: "failsafe", customTags: ["null"] });
    return Array.isArray(items) ? items : [];
  } catch {
    return [];
  }
}

function field(item: Json, name: string): Json {
  return Object.entries(item ?? {}).find(([key]) => key.toLowerCase() === name)?.[1];
}
