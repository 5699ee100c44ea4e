// A repository that a build pushes to and the nodes pull from, and a cache of a public registry.
import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, Aspects, CloudBackend, NamedCloudWorkspace, TerraformOutput, TerraformStack } from "cdktf";
import { EcrPullThroughCache, EcrRepository, RemoteRunCheck } from "cdktf-eks-kit";

const clusterName = process.env.CLUSTER_NAME;
if (!clusterName) throw new Error("Set CLUSTER_NAME to the name of your EKS cluster.");

const app = new App();
const stack = new TerraformStack(app, "ecr");
new AwsProvider(stack, "Aws");
Aspects.of(stack).add(new RemoteRunCheck());

// Runs on Terraform Cloud when an organization is named, and on this machine otherwise.
const organization = process.env.TF_CLOUD_ORGANIZATION;
if (organization) new CloudBackend(stack, { organization, workspaces: new NamedCloudWorkspace(`${clusterName}-ecr`) });

// In your own stack, these are the roles of your build and of your node group.
const roleFor = (id: string, service: string): IamRole =>
  new IamRole(stack, id, {
    name: `${clusterName}-${id.toLowerCase()}`,
    assumeRolePolicy: JSON.stringify({
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: service } }],
    }),
  });
const build = roleFor("Build", "codebuild.amazonaws.com");
const nodes = roleFor("Nodes", "ec2.amazonaws.com");

const images = new EcrRepository(stack, "Images", {
  name: `${clusterName.toLowerCase()}/app`,
  adoptExisting: true,
  lifecycleRules: [
    { tagPrefixes: ["v"], maxImageCount: 100, description: "Keep the last 100 releases" },
    { untagged: true, maxImageAgeDays: 7 },
  ],
});
images.grantPush("Build", build.name);
images.grantPull("Nodes", nodes.name);

// Pass the cache in an add-on's `imageMirrors`, or ask it for an image's new address.
const quay = new EcrPullThroughCache(stack, "Quay", { upstreamRegistry: "quay.io", prefix: "quay" });
quay.grantPull("Nodes", nodes.name);

new TerraformOutput(stack, "repository_url", { value: images.repositoryUrl });
new TerraformOutput(stack, "node_exporter_image", { value: quay.mirrorRepository("prometheus/node-exporter") });

app.synth();
