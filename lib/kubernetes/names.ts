import { Rule } from "../terraform/validation";

export const LABEL = "[a-z0-9]([a-z0-9-]*[a-z0-9])?";
const SUBDOMAIN = new RegExp(`^${LABEL}(\\.${LABEL})*$`);

/** The name of a namespace or a Service. */
export const DNS_LABEL: Rule = {
  pattern: new RegExp(`^${LABEL}$`),
  maxLength: 63,
  problem: "is not a valid Kubernetes name. Use up to 63 lowercase letters, digits and inner hyphens.",
};

/** The name of most other objects. */
export const DNS_SUBDOMAIN: Rule = {
  pattern: SUBDOMAIN,
  maxLength: 253,
  problem: "is not a valid Kubernetes name. Use up to 253 lowercase letters, digits, and inner hyphens or dots.",
};

export const RELEASE_NAME: Rule = {
  pattern: SUBDOMAIN,
  maxLength: 53,
  problem: "is not a valid Helm release name. Use up to 53 lowercase letters, digits, and inner hyphens or dots.",
};

const WORD = "[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?";

/** The key of a label or an annotation. */
export const METADATA_KEY: Rule = {
  pattern: new RegExp(`^(${LABEL}(\\.${LABEL})*/)?${WORD}$`),
  problem:
    'is not a valid key. Use up to 63 letters, digits and inner _ . or -, after an optional prefix such as "example.org/".',
};

export const LABEL_VALUE: Rule = {
  pattern: new RegExp(`^(${WORD})?$`),
  problem: "is not a valid label value. Use up to 63 letters, digits and inner _ . or -.",
};
