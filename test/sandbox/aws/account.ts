/** The made-up AWS account in which everything in the sandbox happens. The id is moto's. */
export const ACCOUNT_ID = "123456789012";
export const REGION = "us-east-1";
export const ACCESS_KEY_ID = "sandbox";
export const SECRET_ACCESS_KEY = "sandbox";
