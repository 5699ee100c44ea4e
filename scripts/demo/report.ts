import { createHash } from "node:crypto";
import { LiveAwsAuth } from "../../test/deploy/auth/support";
import { certificateIn, createServiceAccount, credspecGivenTo } from "../../test/deploy/gmsa/pods";
import { Sandbox } from "../../test/sandbox";

const OWNER_ANNOTATION = "cdktf-eks-kit/owner.";

/** Prints what the deploy made, as the sandbox has it. */
export async function report({ cluster: { kube }, aws }: Sandbox): Promise<void> {
  console.log("\naws-auth");
  const awsAuth = new LiveAwsAuth(kube);
  const { annotations } = (await awsAuth.object()).metadata;
  for (const { rolearn, groups } of await awsAuth.roles()) {
    console.log(`  ${rolearn}\n    groups: ${groups.join(", ")}\n    written by: ${writerOf(rolearn, annotations)}`);
  }

  console.log("\nCertificate chain");
  const ca = await certificateIn(kube, "cert-manager/my-signer-ca");
  const leaf = await certificateIn(kube, "gmsa-webhook/gmsa-admission");
  if (!leaf.verify(ca.publicKey)) throw new Error("The webhook's certificate is not from the signer.");
  console.log(
    `  ${ca.subject}, valid until ${ca.validTo}\n    signed ${leaf.subjectAltName}, valid until ${leaf.validTo}`,
  );

  console.log("\ngMSA pod");
  await createServiceAccount(kube, "default/web-app");
  const { MachineAccountName, NetBiosName } = (await credspecGivenTo(kube, "default/web-app", "web-app"))
    .DomainJoinConfig;
  console.log(`  admitted for default/web-app; the webhook filled in ${NetBiosName}\\${MachineAccountName}$`);

  console.log("\nECR repository");
  for (const { repositoryUri } of (await aws.ecr("DescribeRepositories")).repositories)
    console.log(`  ${repositoryUri}`);
}

/** Each owner's annotation lists its claims, which start with a digest of the ARN. */
function writerOf(arn: string, annotations: Record<string, string>): string {
  const digest = createHash("sha256").update(arn.toLowerCase()).digest("hex").slice(0, 12);
  const owners = Object.entries(annotations)
    .filter(([key, record]) => key.startsWith(OWNER_ANNOTATION) && record.includes(`"${digest}:`))
    .map(([key]) => `EksAuthMap, owner "${key.slice(OWNER_ANNOTATION.length)}"`);
  return owners.join("; ") || "someone else, and kept";
}
