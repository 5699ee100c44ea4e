import { Token } from "cdktf";
import { Statement } from "../iam/policy-document";
import { hcl } from "../terraform/expression";

/** Reads one secret or parameter, whichever KMS key encrypts it. */
export function readCredentialStatements(arn: string): Statement[] {
  const pick = (forParameter: string, forSecret: string): string => {
    if (Token.isUnresolved(arn)) return hcl`split(":", ${arn})[2] == "ssm" ? ${forParameter} : ${forSecret}`;
    return arn.split(":")[2] === "ssm" ? forParameter : forSecret;
  };
  const context = `kms:EncryptionContext:${pick("PARAMETER_ARN", "SecretARN")}`;
  return [
    { Effect: "Allow", Action: pick("ssm:GetParameters", "secretsmanager:GetSecretValue"), Resource: arn },
    // Both services put the ARN into the encryption context, so this decrypts nothing else.
    { Effect: "Allow", Action: "kms:Decrypt", Resource: "*", Condition: { StringEquals: { [context]: arn } } },
  ];
}
