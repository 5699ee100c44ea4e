// A controller's chart with its IAM role. Put the vendor's policy into iam-policy.json as it is.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, TerraformStack } from "cdktf";
import { EksConnection, HelmChart, ServiceAccountRole } from "cdktf-eks-kit";

const clusterName = process.env.CLUSTER_NAME;
if (!clusterName) throw new Error("Set CLUSTER_NAME to the name of your EKS cluster.");

const app = new App();
const stack = new TerraformStack(app, "controller");
new AwsProvider(stack, "Aws");
const cluster = new EksConnection(stack, "Cluster", { clusterName });

const [name, namespace] = ["external-dns", "kube-system"];
const policyDocuments = { vendor: readFileSync(join(__dirname, "iam-policy.json"), "utf8") };
const role = new ServiceAccountRole(stack, "Role", { cluster, namespace, serviceAccount: name, policyDocuments });
new HelmChart(stack, "Chart", {
  cluster,
  name,
  namespace,
  chart: { repository: "https://kubernetes-sigs.github.io/external-dns", name, version: "1.19.0" },
  values: { serviceAccount: { create: false, name } },
  dependsOn: [role], // The pods start once the role works.
});

app.synth();
