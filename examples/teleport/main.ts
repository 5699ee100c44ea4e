// Teleport in the cluster, with its roles, users and a join token as code.
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, TerraformStack } from "cdktf";
import { EksConnection, TeleportCluster, TeleportResource, TeleportRole, TeleportUser } from "cdktf-eks-kit";

const clusterName = process.env.CLUSTER_NAME;
if (!clusterName) throw new Error("Set CLUSTER_NAME to the name of your EKS cluster.");

const app = new App();
const stack = new TerraformStack(app, "teleport");
new AwsProvider(stack, "Aws");
const cluster = new EksConnection(stack, "Cluster", { clusterName });

const { operator } = new TeleportCluster(stack, "Teleport", {
  cluster,
  teleportClusterName: "teleport.example.org",
  storageClassName: "gp2",
  values: { acme: true, acmeEmail: "platform@example.org" },
});

const developer = new TeleportRole(stack, "Developer", {
  operator,
  name: "developer",
  allow: {
    kubernetesGroups: ["developers"],
    kubernetesLabels: { env: ["staging"] },
    kubernetesResources: [{ kind: "deployments", apiGroup: "apps", namespace: "web", verbs: ["*"] }],
  },
  options: { maxSessionTtl: "8h" },
});

new TeleportUser(stack, "OnCall", {
  operator,
  name: "on-call",
  roles: [developer.name, "access"],
  traits: { logins: ["ec2-user"] },
});

new TeleportResource(stack, "NodeToken", {
  operator,
  kind: "TeleportProvisionToken",
  name: "ec2-nodes",
  spec: { roles: ["Node"], join_method: "iam", allow: [{ aws_account: "111122223333" }] },
});

app.synth();
