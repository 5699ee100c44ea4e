// Finishes an EKS cluster in one deploy: aws-auth, a CA, the gMSA webhook and an ECR repository.
//   CLUSTER_NAME=my-cluster npx cdktf deploy
import { DataAwsIamPolicyDocument } from "@cdktf/provider-aws/lib/data-aws-iam-policy-document";
import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import {
  EcrRepository,
  EksAuthMap,
  EksConnection,
  GmsaCredentialSpec,
  GmsaWebhook,
  NodeType,
  SignerCa,
} from "cdktf-eks-kit";

const clusterName = process.env.CLUSTER_NAME;
if (!clusterName) throw new Error("Set CLUSTER_NAME to the name of your EKS cluster.");

const app = new App();
const stack = new TerraformStack(app, "main");
new AwsProvider(stack, "Aws");

const cluster = new EksConnection(stack, "Cluster", { clusterName });

const windowsNodes = new IamRole(stack, "WindowsNodes", {
  name: `${clusterName}-windows-nodes`,
  assumeRolePolicy: new DataAwsIamPolicyDocument(stack, "Ec2Trust", {
    statement: [{ actions: ["sts:AssumeRole"], principals: [{ type: "Service", identifiers: ["ec2.amazonaws.com"] }] }],
  }).json,
});

// Entries that EKS or anyone else wrote stay as they are.
new EksAuthMap(stack, "Auth", { cluster, nodeRoles: [{ arn: windowsNodes.arn, type: NodeType.WINDOWS }] });

const signer = new SignerCa(stack, "Signer", { cluster, name: "my-signer" }); // installs cert-manager
const webhook = new GmsaWebhook(stack, "Gmsa", { cluster, signer });

new GmsaCredentialSpec(stack, "WebApp", {
  webhook,
  name: "web-app",
  accountName: "WebApp01",
  domain: {
    dnsName: "corp.example.com",
    netBiosName: "CORP",
    guid: "5f2c1a9e-7b34-4d68-9c01-3e8a6b7d2f45",
    sid: "S-1-5-21-1111111111-2222222222-3333333333",
  },
}).grantUse("WebApp", { namespace: "default", serviceAccount: "web-app" });

const images = new EcrRepository(stack, "Images", { name: `${clusterName.toLowerCase()}/web-app` });
new TerraformOutput(stack, "repository_url", { value: images.repositoryUrl });

app.synth();
