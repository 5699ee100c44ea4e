import { Plan } from "../../sandbox";

/** What a reviewer reads about access in a plan's text, by ARN. */
export interface AccessInPlan {
  /** The changed lines of `access` and `accessFromTokens`. */
  readonly code: Record<string, { before?: string; after?: string }>;
  /** The new lines of `first` and `later`, which say what happens in the cluster. */
  readonly cluster: Record<string, string>;
  readonly text: string;
}

const HEADING = /^\s*[-+~]? (access|accessFromTokens|first|later) += \{/;
const LINE = /^\s*([-+~]) "(?:\S+Z )?(arn:\S+|\d{12})" += (".*?")(?: -> (".*"))?$/;

export async function readAccess(plan: Plan): Promise<AccessInPlan> {
  const read: AccessInPlan = { code: {}, cluster: {}, text: await plan.text() };
  let heading = "";
  for (const line of read.text.split("\n")) {
    heading = HEADING.exec(line)?.[1] ?? heading;
    const [, sign, arn, ...quoted] = LINE.exec(line) ?? [];
    if (!sign) continue;
    const [first, second] = quoted.map((text) => text && JSON.parse(text));
    if (heading.startsWith("access")) {
      const change = { "+": { after: first }, "-": { before: first }, "~": { before: first, after: second } }[sign];
      read.code[arn] = { ...read.code[arn], ...change };
    } else if (sign !== "-") {
      read.cluster[arn] = second ?? first;
    }
  }
  return read;
}
