import {
  EksConnection,
  FailurePolicy,
  GmsaCredentialSpec,
  GmsaLogLevel,
  GmsaWebhook,
  GmsaWebhookProps,
} from "../../../lib";
import { credspecFor } from "../../../lib/gmsa/credential-spec/credspec";
import { DOMAIN } from "../../gmsa/fixtures";
import { expectWorkload, WORKLOAD } from "../../kubernetes/workload";
import { eventually, StackDefinition, useSandbox, Workspace } from "../../sandbox";
import { knownAtPlan, unknownUntilApply } from "../tokens";
import { stepsInOrder } from "../../steps";
import { asking, certificateIn, createPod, credspecGivenTo } from "./pods";

const sandbox = useSandbox();
let workspace: Workspace;
const step = stepsInOrder();

const gmsa =
  (props: Partial<GmsaWebhookProps> = {}, sid = DOMAIN.sid): StackDefinition =>
  (stack) => {
    const cluster = EksConnection.fromProviders(stack, "Cluster", sandbox.cluster.providers(stack));
    const webhook = new GmsaWebhook(stack, "Gmsa", { cluster, namespace: "windows", ...props });
    new GmsaCredentialSpec(stack, "Spec", {
      webhook,
      name: "app",
      accountName: unknownUntilApply(stack, "Account", "App$"),
      domain: { ...DOMAIN, sid: knownAtPlan(stack, "Sid", sid) },
    }).grantUse("Default", { namespace: "default", serviceAccount: "default" });
  };

const webhookPods = () => sandbox.cluster.kube.list("v1/Pod", "windows");

beforeAll(() => {
  workspace = sandbox.workspace();
});

step("a first install whose pods do not start in time can simply be applied again", async () => {
  const { kube } = sandbox.cluster;
  // The API server refuses the pods since their priority class does not exist.
  await expect(workspace.deploy(gmsa({ priorityClassName: "absent", timeoutSeconds: 2 }))).rejects.toThrow(
    "context deadline exceeded",
  );
  expect(await kube.list("admissionregistration.k8s.io/v1/MutatingWebhookConfiguration")).toEqual([]);

  await workspace.deploy(gmsa());
  expect(await credspecGivenTo(kube, "default/default", "app")).toEqual(credspecFor("App", DOMAIN));
});

step("a bad SID in a token fails the plan", async () => {
  await expect(workspace.synth(gmsa({}, "S-1-5-32-544")).plan()).rejects.toThrow(
    'test/Spec: domain.sid "S-1-5-32-544" is not a domain\'s SID',
  );
});

const rolloutId = 'renewed ${today} "again"';

step(
  "with every option set after a renewal, new pods carry the settings and serve the API server, and the next plan is empty",
  async () => {
    const { kube } = sandbox.cluster;
    const oldPods = await webhookPods();
    await kube.delete("v1/Secret", "windows/gmsa-admission");
    await certificateIn(kube, "windows/gmsa-admission");
    await workspace.deploy(
      gmsa({
        rolloutId,
        ...WORKLOAD,
        logLevel: GmsaLogLevel.INFO,
        port: 9443,
        replicas: 3,
        clientQps: 7,
        clientBurst: 11,
        excludedNamespaces: ["kube-public"],
        failurePolicy: FailurePolicy.IGNORE,
      }),
    );

    const pods = await eventually(async () => {
      const live = await webhookPods();
      expect(live).toHaveLength(3);
      return live;
    });
    expect(pods.map(({ metadata }) => metadata.uid)).not.toContain(oldPods[0].metadata.uid);
    expect(pods[0].metadata.annotations["cdktf-eks-kit/rollout-id"]).toBe(rolloutId);
    expectWorkload(pods[0]);
    expect(pods[0].spec.containers[0].env).toEqual(
      expect.arrayContaining([
        { name: "LOG_LEVEL", value: "info" },
        { name: "QPS", value: "7" },
        { name: "BURST", value: "11" },
        { name: "HTTPS_PORT", value: "9443" },
      ]),
    );
    expect(await credspecGivenTo(sandbox.cluster.kube, "default/default", "app")).toEqual(credspecFor("App", DOMAIN));
    expect((await workspace.plan()).changes).toEqual([]);
  },
);

step("an excluded namespace is not checked", async () => {
  const pod = await eventually(() => createPod(sandbox.cluster.kube, "kube-public/default", asking("app")), 15);
  expect(pod.spec.securityContext.windowsOptions).toEqual({ gmsaCredentialSpecName: "app" });
});

step("FailurePolicy.IGNORE admits gMSA pods while the webhook is down", async () => {
  const { kube, kubelet } = sandbox.cluster;
  await kubelet.pause();
  await kube.request("DELETE", "/api/v1/namespaces/windows/pods");
  await eventually(async () => {
    const pod = await createPod(kube, "default/default", asking("app"));
    expect(pod.spec.securityContext.windowsOptions).toEqual({ gmsaCredentialSpecName: "app" });
  }, 15);
});
