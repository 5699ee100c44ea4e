import { Rule } from "../terraform/checks";

/** Two or more letters and digits, with at most one separator between neighbours. */
const PATH = /^[a-z0-9](([._/]|__|-+)?[a-z0-9])+$/;

export const REPOSITORY_NAME: Rule = {
  pattern: PATH,
  maxLength: 256,
  problem:
    "is not an ECR repository's name. Use 2 to 256 lowercase letters and digits, with inner . _ - or /, and no host or tag.",
};

export const CACHE_PREFIX: Rule = {
  pattern: PATH,
  maxLength: 30,
  problem: 'is not a cache prefix. Use 2 to 30 lowercase letters and digits, with inner . _ - or /, such as "quay".',
};

export const REGISTRY_HOST: Rule = {
  pattern: /^[a-z0-9-]+(\.[a-z0-9-]+)+$/,
  problem: `is not a registry's host. Use the host alone, such as "quay.io".`,
};

export const KMS_KEY_ARN: Rule = {
  pattern: /^arn:aws[a-z-]*:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/,
  problem:
    "is not a KMS key's ARN. With an alias or an id, every plan would replace the repository. Use arn:aws:kms:<region>:<account>:key/<id>.",
};

export const CACHE_SECRET_ARN: Rule = {
  pattern: /^arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:\d{12}:secret:ecr-pullthroughcache\/[\w/+=.@-]+$/,
  problem: 'is not a secret that ECR may read. Use the ARN of one whose name starts with "ecr-pullthroughcache/".',
};

export const ORGANIZATION_ID: Rule = {
  pattern: /^o-[a-z0-9]{10,32}$/,
  problem: `is not an AWS organization's id. Use the form "o-a1b2c3d4e5".`,
};
