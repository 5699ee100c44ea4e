// Two Terraform Cloud workspaces. One publishes the cluster's kubeconfig, and the other installs a
// helmfile's releases through it, on a worker that has neither helmfile nor aws-iam-authenticator.
import { join } from "node:path";
import { DataAwsEksCluster } from "@cdktf/provider-aws/lib/data-aws-eks-cluster";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import {
  App,
  Aspects,
  CloudBackend,
  DataTerraformRemoteState,
  NamedCloudWorkspace,
  TerraformOutput,
  TerraformStack,
  TerraformVariable,
} from "cdktf";
import { EksConnection, HelmfileReleaseSet, RemoteRunCheck } from "cdktf-eks-kit";

const clusterName = process.env.CLUSTER_NAME;
if (!clusterName) throw new Error("Set CLUSTER_NAME to the name of your EKS cluster.");
const organization = process.env.TF_CLOUD_ORGANIZATION ?? "my-organization";

const app = new App();

function workspace(id: string): TerraformStack {
  const stack = new TerraformStack(app, id);
  new CloudBackend(stack, { organization, workspaces: new NamedCloudWorkspace(`${clusterName}-${id}`) });
  new AwsProvider(stack, "Aws");
  Aspects.of(stack).add(new RemoteRunCheck());
  return stack;
}

// The cluster's workspace. Yours creates the cluster, and may be plain HCL: only its output matters.
const clusterStack = workspace("cluster");
const eks = new DataAwsEksCluster(clusterStack, "Eks", { name: clusterName });
new TerraformOutput(clusterStack, "kubeconfig", {
  sensitive: true,
  value: `apiVersion: v1
kind: Config
current-context: eks
contexts:
  - { name: eks, context: { cluster: eks, user: eks } }
clusters:
  - name: eks
    cluster:
      server: ${eks.endpoint}
      certificate-authority-data: ${eks.certificateAuthority.get(0).data}
users:
  - name: eks
    user:
      exec:
        apiVersion: client.authentication.k8s.io/v1beta1
        command: aws-iam-authenticator
        args: [token, -i, "${eks.name}"]
`,
});

// The apps' workspace.
const appsStack = workspace("apps");
appsStack.addDependency(clusterStack);
const clusterState = new DataTerraformRemoteState(appsStack, "ClusterState", {
  organization,
  workspaces: { name: `${clusterName}-cluster` },
});
const apiKey = new TerraformVariable(appsStack, "api_key", { type: "string", sensitive: true, default: "none" });

new HelmfileReleaseSet(appsStack, "Apps", {
  cluster: EksConnection.fromKubeconfig(appsStack, "Cluster", { kubeconfig: clusterState.getString("kubeconfig") }),
  file: join(__dirname, "helmfile.yaml"),
  environment: "production",
  selectors: ["appName=exampleApp"],
  env: { API_KEY: apiKey.stringValue },
});

app.synth();
