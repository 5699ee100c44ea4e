import { IConstruct } from "constructs";
import { LABEL } from "../kubernetes/names";
import { checkInteger, requireLiteral, Rule } from "../terraform/validation";

const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;

export const SIGNER_NAME: Rule = {
  pattern: new RegExp(`^(${LABEL}|${SUBDOMAIN}/${SUBDOMAIN})$`),
  maxLength: 63,
  problem:
    'is not a signer\'s name. Use up to 63 lowercase letters, digits and inner hyphens, or the form "example.com/my-signer".',
};

export const DNS_NAME: Rule = {
  pattern: /^(\*\.)?[\w-]{1,63}(\.[\w-]{1,63})*$/,
  maxLength: 253,
  problem: 'is not a DNS name. Use one such as "api.web.svc" or "*.example.com", without a scheme or a port.',
};

export const COMMON_NAME: Rule = {
  pattern: /./,
  maxLength: 64,
  problem: "is not a common name, which has 1 to 64 characters. Put longer names in dnsNames.",
};

/** Go's durations, in which cert-manager counts, end at 292 years. */
const MAX_DAYS = 36500;

/** Checks a number of days, which cannot be a token because lifetimes are compared at synth. */
export function checkDays(scope: IConstruct, prop: string, days: number, min = 1, max = MAX_DAYS): number {
  requireLiteral(scope, prop, days, "it is checked at synth");
  checkInteger(scope, prop, days, min, max);
  return days;
}
