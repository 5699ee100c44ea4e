import { Json } from "../support/http";
import { ACCESS_KEY_ID, REGION } from "./account";
import { AwsError, EKS_ROUTES } from "./calls";

/** Marks a test's own requests, which the proxy leaves out of its record. */
export const UNRECORDED_HEADER = "x-sandbox-unrecorded";

/** Calls the sandbox's AWS by action name, with the parameter names of AWS's API reference. */
export class AwsClient {
  constructor(public readonly url: string) {}

  public eks(action: string, parameters: Json = {}): Promise<Json> {
    const [method, route] = EKS_ROUTES[action].split(" ");
    const path = route.replace(/:(\w+)/g, (_, name) => encodeURIComponent(parameters[name]));
    if (method !== "POST") {
      return this.send("eks", `${path}?${new URLSearchParams(parameters)}`, method, {});
    }
    const headers = { "content-type": "application/json" };
    return this.send("eks", path, method, headers, JSON.stringify(parameters));
  }

  public ecr(action: string, parameters: Json = {}): Promise<Json> {
    const headers = {
      "content-type": "application/x-amz-json-1.1",
      "x-amz-target": `AmazonEC2ContainerRegistry_V20150921.${action}`,
    };
    return this.send("ecr", "/", "POST", headers, JSON.stringify(parameters));
  }

  /** Policy documents in the result come parsed. */
  public async iam(action: string, parameters: Record<string, string> = {}): Promise<Json> {
    const form = { Action: action, Version: "2010-05-08", ContentType: "JSON", ...parameters };
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const reply = await this.send("iam", "/", "POST", headers, `${new URLSearchParams(form)}`);
    return reply[`${action}Response`][`${action}Result`];
  }

  /** The statements of all of a role's inline policies. */
  public async inlineStatements(RoleName: string): Promise<Json[]> {
    const statements: Json[] = [];
    for (const PolicyName of (await this.iam("ListRolePolicies", { RoleName })).PolicyNames) {
      const { PolicyDocument } = await this.iam("GetRolePolicy", { RoleName, PolicyName });
      statements.push(...PolicyDocument.Statement);
    }
    return statements;
  }

  /** The statements of all of the managed policies that a role has. */
  public async attachedStatements(RoleName: string): Promise<Json[]> {
    const statements: Json[] = [];
    for (const { PolicyArn } of (await this.iam("ListAttachedRolePolicies", { RoleName })).AttachedPolicies) {
      const VersionId = (await this.iam("GetPolicy", { PolicyArn })).Policy.DefaultVersionId;
      statements.push(
        ...(await this.iam("GetPolicyVersion", { PolicyArn, VersionId })).PolicyVersion.Document.Statement,
      );
    }
    return statements;
  }

  /** Makes a role that EC2 may assume, and returns its ARN. */
  public async createRole(RoleName: string, Path = "/"): Promise<string> {
    const Principal = { Service: "ec2.amazonaws.com" };
    const Statement = [{ Effect: "Allow", Action: "sts:AssumeRole", Principal }];
    const AssumeRolePolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement });
    return (await this.iam("CreateRole", { RoleName, Path, AssumeRolePolicyDocument })).Role.Arn;
  }

  /** Makes the IAM role or user that has this ARN, unless it exists. */
  public async createPrincipal(arn: string): Promise<void> {
    if (await this.principalId(arn)) return;
    const [, kind, Path, name] = /:(role|user)(.*\/)(.*)/.exec(arn)!;
    await (kind === "role" ? this.createRole(name, Path) : this.iam("CreateUser", { UserName: name, Path }));
  }

  /** The unique id of the role or user that has exactly this ARN. */
  public async principalId(arn: string): Promise<string | undefined> {
    const kind = arn.includes(":role/") ? "Role" : "User";
    const found = await this.iam(`Get${kind}`, { [`${kind}Name`]: arn.split("/").at(-1)! }).catch((error) => {
      if (error.status !== 404) throw error;
    });
    return found?.[kind].Arn === arn ? found[kind][`${kind}Id`] : undefined;
  }

  private async send(
    service: string,
    path: string,
    method: string,
    headers: Record<string, string>,
    body?: string,
  ): Promise<Json> {
    // Nothing checks the signature, but its scope says which service is meant.
    const scope = `${ACCESS_KEY_ID}/20250101/${REGION}/${service}/aws4_request`;
    const authorization = `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0`;
    const response = await fetch(this.url + path, {
      method,
      body,
      headers: { ...headers, authorization, [UNRECORDED_HEADER]: "true" },
    });
    const text = await response.text();
    if (!response.ok) {
      throw new AwsError(response.headers.get("x-amzn-errortype") ?? "Error", text, response.status);
    }
    return JSON.parse(text || "{}", (key, value) =>
      service === "iam" && key.endsWith("Document") && typeof value === "string"
        ? JSON.parse(value.startsWith("%") ? decodeURIComponent(value) : value)
        : value,
    );
  }
}
