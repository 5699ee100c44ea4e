import { readFileSync } from "node:fs";
import { ACCOUNT_ID, eventually, Plan, secretData, useSandbox, Workspace } from "../../sandbox";
import { LiveAwsAuth } from "../auth/support";
import { changeAndDestroyUnderPolicy, exampleWorkspace, ownResources, ROLE_ACTIONS } from "../deployer-policy";
import { stepsInOrder } from "../../steps";
import { asking, certificateIn, createPod, createServiceAccount, credspecGivenTo } from "./pods";

const WEBHOOK_USER = "system:serviceaccount:gmsa-webhook:gmsa-admission";
const LINUX_NODES = {
  rolearn: `arn:aws:iam::${ACCOUNT_ID}:role/linux-nodes`,
  username: "system:node:{{EC2PrivateDNSName}}",
  groups: ["system:bootstrappers", "system:nodes"],
};
const WINDOWS_NODES = {
  ...LINUX_NODES,
  rolearn: `arn:aws:iam::${ACCOUNT_ID}:role/sandbox-windows-nodes`,
  groups: expect.arrayContaining(["system:nodes", "eks:kube-proxy-windows"]),
};

describe.each([2, 3] as const)("with Kubernetes provider %d", (kubernetesProvider) => {
  const sandbox = useSandbox();
  let workspace: Workspace;
  let secondPlan: Plan;
  const step = stepsInOrder();

  beforeAll(async () => {
    const { kube } = sandbox.cluster;
    await new LiveAwsAuth(kube).addRole(LINUX_NODES);
    // The API server then refuses the webhook's pods unless they meet the level.
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await kube.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "gmsa-webhook", labels } });
    await createServiceAccount(kube, "default/web-app");

    workspace = await exampleWorkspace(sandbox, "main", {}, undefined, { kubernetesProvider });
    await workspace.remoteRun();
    secondPlan = await workspace.plan();
  });

  step("the second plan is empty", () => {
    expect(secondPlan.changes).toEqual([]);
  });

  step("maps the Windows nodes beside EKS's entry, and makes the repository", async () => {
    expect(await new LiveAwsAuth(sandbox.cluster.kube).roles()).toEqual([LINUX_NODES, WINDOWS_NODES]);
    const { repositories } = await sandbox.aws.ecr("DescribeRepositories");
    expect(repositories).toMatchObject([{ repositoryUri: workspace.outputs().repository_url }]);
  });

  step("the API server calls the webhook over TLS, with a certificate from the signer", async () => {
    const { kube } = sandbox.cluster;
    const ca = await certificateIn(kube, "cert-manager/my-signer-ca");
    const leaf = await certificateIn(kube, "gmsa-webhook/gmsa-admission");
    expect(leaf.verify(ca.publicKey)).toBe(true);
    expect(Date.parse(leaf.validTo)).toBeLessThan(Date.parse(ca.validTo));

    expect(await credspecGivenTo(kube, "default/web-app", "web-app")).toMatchObject({
      DomainJoinConfig: { MachineAccountName: "WebApp01" },
    });
    const { webhooks } = await kube.get("admissionregistration.k8s.io/v1/MutatingWebhookConfiguration", "gmsa-webhook");
    expect(atob(webhooks[0].clientConfig.caBundle).trim()).toBe(ca.toString().trim());
  });

  step("runs two Linux pods, spread over nodes and under a disruption budget", async () => {
    const { kube } = sandbox.cluster;
    const pods = await kube.list("v1/Pod", "gmsa-webhook");
    expect(pods).toHaveLength(2);
    expect(pods[0].spec).toMatchObject({
      nodeSelector: { "kubernetes.io/os": "linux" },
      topologySpreadConstraints: [{ topologyKey: "kubernetes.io/hostname" }, {}],
      containers: [
        {
          env: expect.arrayContaining([{ name: "LOG_LEVEL", value: "warn" }]),
          readinessProbe: { httpGet: { path: "/health" } },
          livenessProbe: {},
          resources: { requests: { cpu: "10m" } },
        },
      ],
    });
    const budget = await kube.get("policy/v1/PodDisruptionBudget", "gmsa-webhook/gmsa-admission");
    expect(budget.status).toMatchObject({ expectedPods: 2, disruptionsAllowed: 1 });
  });

  for (const [verb, group, resource, allowed] of [
    ["get", "windows.k8s.io", "gmsacredentialspecs", true],
    ["create", "authorization.k8s.io", "localsubjectaccessreviews", true],
    ["use", "windows.k8s.io", "gmsacredentialspecs", false],
    ["update", "windows.k8s.io", "gmsacredentialspecs", false],
    ["get", "", "secrets", false],
    ["create", "", "pods", false],
  ] as const) {
    step(`the webhook's right to ${verb} ${group}/${resource} is ${allowed}`, async () => {
      expect(await sandbox.cluster.kube.allows(WEBHOOK_USER, { verb, group, resource, namespace: "default" })).toBe(
        allowed,
      );
    });
  }

  step("no token or private key is in the plan or the state", async () => {
    const { kube, signIn } = sandbox.cluster;
    const keys = [];
    for (const secret of ["cert-manager/my-signer-ca", "gmsa-webhook/gmsa-admission"]) {
      const live = await kube.get("v1/Secret", secret);
      keys.push(live.data["tls.key"], secretData(live)["tls.key"].split("\n")[1]);
    }
    const stored = JSON.stringify(await secondPlan.json()) + readFileSync(workspace.stateFile, "utf8");

    expect(stored).toContain("my-signer-ca");
    expect(signIn.tokens.size).toBeGreaterThan(0);
    expect(
      [...signIn.tokens, ...keys, "k8s-aws-v1.", "PRIVATE KEY"].filter((secret) => stored.includes(secret)),
    ).toEqual([]);
  });

  step("the plan names the library's objects that were edited or deleted, and the apply repairs them", async () => {
    const { kube } = sandbox.cluster;
    const specType = "windows.k8s.io/v1/GMSACredentialSpec";
    const validating = "admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration";
    await kube.patch(specType, "web-app", { credspec: { DomainJoinConfig: { MachineAccountName: "Admin" } } });
    await kube.patch("cert-manager.io/v1/ClusterIssuer", "my-signer", { spec: { ca: { secretName: "other" } } });
    await kube.delete(validating, "gmsa-webhook");

    const plan = await workspace.plan();
    const text = await plan.text();
    expect(text).toMatch(/GMSACredentialSpec.* web-app" += "differs in credspec.DomainJoinConfig.MachineAccountName/);
    expect(text).toMatch(/ClusterIssuer.* my-signer" += "differs in spec.ca.secretName/);
    expect(text).toMatch(/ValidatingWebhookConfiguration.* gmsa-webhook" += "is missing/);
    await workspace.apply(plan);

    await eventually(async () =>
      expect((await kube.get(validating, "gmsa-webhook")).webhooks[0].clientConfig.caBundle).toBeDefined(),
    );
    expect(await credspecGivenTo(kube, "default/web-app", "web-app")).toMatchObject({
      DomainJoinConfig: { MachineAccountName: "WebApp01" },
    });
    expect((await workspace.plan()).changes).toEqual([]);
  });

  step("the same holds when the Deployment, a spec and the ClusterIssuer are deleted", async () => {
    const { kube } = sandbox.cluster;
    const deleted = [
      ["apps/v1/Deployment", "gmsa-webhook/gmsa-admission"],
      ["windows.k8s.io/v1/GMSACredentialSpec", "web-app"],
      ["cert-manager.io/v1/ClusterIssuer", "my-signer"],
    ];
    for (const [type, key] of deleted) await kube.delete(type, key);

    const plan = await workspace.plan();
    expect((await plan.text()).match(/\w+(?=\S* \S+" += .*"is missing)/g)).toEqual(
      expect.arrayContaining(["Deployment", "GMSACredentialSpec", "ClusterIssuer"]),
    );
    await workspace.apply(plan);
    for (const [type, key] of deleted) await kube.get(type, key);
    await credspecGivenTo(kube, "default/web-app", "web-app");
  });

  step("with the webhook down, only gMSA pods are refused", async () => {
    const { kube, kubelet } = sandbox.cluster;
    await kubelet.pause();
    try {
      await kube.request("DELETE", "/api/v1/namespaces/gmsa-webhook/pods");
      await eventually(() =>
        expect(createPod(kube, "default/web-app", asking("web-app"))).rejects.toThrow("failed calling webhook"),
      );
      const container = { name: "app", image: "app", ...asking("web-app") };
      await expect(createPod(kube, "default/web-app", { containers: [container] })).rejects.toThrow(
        "failed calling webhook",
      );

      const otherWindowsOptions = { securityContext: { windowsOptions: { runAsUserName: "ContainerUser" } } };
      await createPod(kube, "default/default", otherWindowsOptions);
      await createPod(kube, "default/default");
    } finally {
      kubelet.resume();
    }
    // Its own new pods were among those admitted.
    await credspecGivenTo(kube, "default/web-app", "web-app");
  });

  step("destroy leaves the nodes mapped and the CRD in place, and stops consulting the webhook", async () => {
    const { kube } = sandbox.cluster;
    await changeAndDestroyUnderPolicy(sandbox, workspace, ownResources(WINDOWS_NODES.rolearn, ...ROLE_ACTIONS));

    expect(await new LiveAwsAuth(kube).roles()).toEqual([LINUX_NODES, WINDOWS_NODES]);
    await kube.get("apiextensions.k8s.io/v1/CustomResourceDefinition", "gmsacredentialspecs.windows.k8s.io");
    expect(await kube.list("apps/v1/Deployment")).toEqual([]);
    expect(await kube.list("admissionregistration.k8s.io/v1/MutatingWebhookConfiguration")).toEqual([]);
    expect(await kube.list("admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration")).toEqual([]);
    expect((await sandbox.aws.ecr("DescribeRepositories")).repositories).toEqual([]);
  });
});
