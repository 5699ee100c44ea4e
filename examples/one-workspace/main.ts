// One Terraform Cloud workspace that creates a cluster and fills it in the same run.
import { EksCluster } from "@cdktf/provider-aws/lib/eks-cluster";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import {
  App,
  Aspects,
  CloudBackend,
  NamedCloudWorkspace,
  TerraformOutput,
  TerraformStack,
  TerraformVariable,
} from "cdktf";
import { AuthMode, DeployerPolicy, EksAuthMap, EksConnection, Manifests, RemoteRunCheck } from "cdktf-eks-kit";

const clusterName = process.env.CLUSTER_NAME;
if (!clusterName) throw new Error("Set CLUSTER_NAME to the name for your new EKS cluster.");

const app = new App();
const stack = new TerraformStack(app, "platform");
new CloudBackend(stack, {
  organization: process.env.TF_CLOUD_ORGANIZATION ?? "my-organization",
  workspaces: new NamedCloudWorkspace(clusterName),
});
// No keys: the workspace's dynamic credentials supply them.
new AwsProvider(stack, "Aws");
Aspects.of(stack).add(new RemoteRunCheck());

const text = (name: string) => new TerraformVariable(stack, name, { type: "string" }).stringValue;

const eks = new EksCluster(stack, "Eks", {
  name: clusterName,
  roleArn: text("cluster_role_arn"),
  vpcConfig: { subnetIds: new TerraformVariable(stack, "subnet_ids", { type: "list(string)" }).listValue },
  // The run role creates the cluster, which gives it its first access.
  accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: true },
});

const cluster = new EksConnection(stack, "Cluster", {
  clusterName: eks.name,
  endpoint: eks.endpoint,
  certificateAuthorityData: eks.certificateAuthority.get(0).data,
});

new EksAuthMap(stack, "Auth", {
  cluster,
  mode: AuthMode.API,
  roles: [
    {
      key: "developers",
      arn: text("developer_role_arn"),
      accessPolicies: [{ policy: "AmazonEKSEditPolicy", namespaces: ["web"] }],
    },
  ],
});

new Manifests(stack, "Namespaces", {
  cluster,
  name: "namespaces",
  manifests: [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "web" } }],
});

// What the run role needs for the constructs above, apart from the cluster itself.
new TerraformOutput(stack, "deployer_policy", { value: new DeployerPolicy(stack, "Deployer").json });

app.synth();
