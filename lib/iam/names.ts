import { Rule } from "../terraform/validation";

export const ACCOUNT_ID: Rule = {
  pattern: /^\d{12}$/,
  problem: 'is not an AWS account id. Use its 12 digits, in quotes and with any leading zeros: "012345678901".',
};

export const ROLE_NAME: Rule = {
  pattern: /^[\w+=,.@-]{1,64}$/,
  problem:
    "is not an IAM role's name. Use the name alone, without its ARN or path: up to 64 letters, digits and _+=,.@-.",
};

export const ROLE_ARN: Rule = {
  pattern: /^arn:aws[a-z-]*:iam::\d{12}:role\/([!-~]+\/)?[\w+=,.@-]{1,64}$/,
  problem: `is not an IAM role's ARN. Use the form "arn:aws:iam::111122223333:role/Name".`,
};
