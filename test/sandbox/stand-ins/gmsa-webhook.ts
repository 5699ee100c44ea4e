import { randomUUID } from "node:crypto";
import * as https from "node:https";
import { isDeepStrictEqual } from "node:util";
import { KubernetesClient } from "../cluster/client";
import { ContainerContext, Listener } from "../cluster/kubelet";
import { Json, jsonReply, listenerFor } from "../support/http";

/**
 * Stands in for the gMSA webhook's container. It is set up by the same environment variables, and
 * asks the API server the same questions, as the pod's own service account.
 */
export function gmsaWebhook({ args, env, files, kube }: ContainerContext): Listener {
  const webhook = new Webhook(kube, env.RANDOM_HOSTNAME === "true");
  const answer = listenerFor(async ({ url, body }) => {
    const { apiVersion, kind, request } = JSON.parse(body);
    const verdict = await webhook.review(url.pathname, request).then(
      (extras) => ({ allowed: true, ...extras }),
      ({ message }) => ({ allowed: false, status: { message } }),
    );
    return jsonReply({ apiVersion, kind, response: { uid: request.uid, ...verdict } });
  });
  const keyPairIn = (mounted: typeof files) => ({ cert: mounted[env.TLS_CRT], key: mounted[env.TLS_KEY] });
  const server = https.createServer(keyPairIn(files), answer);
  // The real one watches the files themselves, and the kubelet's first update replaces them.
  let isWatching = args.includes("--cert-reload");
  return {
    port: Number(env.HTTPS_PORT ?? 443),
    accept: (socket) => server.emit("connection", socket),
    remount: (mounted) => {
      if (!isWatching || isDeepStrictEqual(mounted, files)) return;
      isWatching = false;
      server.setSecureContext(keyPairIn(mounted));
    },
  };
}

class Webhook {
  constructor(
    private readonly kube: KubernetesClient,
    private readonly randomHostnames: boolean,
  ) {}

  /** Resolves to more fields for the response, or rejects with the reason for a refusal. */
  public async review(path: string, { operation, namespace, object: pod }: Json): Promise<Json> {
    if (path === "/mutate")
      return {
        patchType: "JSONPatch",
        patch: Buffer.from(JSON.stringify(await this.patchFor(pod))).toString("base64"),
      };
    if (path !== "/validate") throw new Error(`There is nothing at ${path}.`);
    if (operation === "CREATE") await this.validate(pod, namespace);
    return {};
  }

  private async patchFor(pod: Json): Promise<Json[]> {
    const named = windowsOptionsOf(pod).filter(({ options }) => options.gmsaCredentialSpecName);
    const patch = [];
    for (const { path, options } of named.filter(({ options }) => !options.gmsaCredentialSpec)) {
      const value = JSON.stringify(await this.credspec(options.gmsaCredentialSpecName));
      patch.push({ op: "add", path: `${path}/gmsaCredentialSpec`, value });
    }
    if (this.randomHostnames && named.length > 0 && !pod.spec.hostname) {
      patch.push({ op: "add", path: "/spec/hostname", value: randomUUID().replaceAll("-", "").slice(0, 15) });
    }
    return patch;
  }

  private async validate(pod: Json, namespace: string): Promise<void> {
    const account = pod.spec.serviceAccountName;
    for (const { options } of windowsOptionsOf(pod)) {
      const { gmsaCredentialSpecName: name, gmsaCredentialSpec: contents } = options;
      if (!name && contents) throw new Error("a credential spec's contents need its name");
      if (!name) continue;
      if (!(await this.mayUse(namespace, account, name)))
        throw new Error(`service account "${account}" may not use "${name}"`);
      if (!isDeepStrictEqual(JSON.parse(contents), await this.credspec(name)))
        throw new Error(`the contents differ from "${name}"`);
    }
  }

  private async mayUse(namespace: string, account: string, name: string): Promise<boolean> {
    const { status } = await this.kube.create({
      apiVersion: "authorization.k8s.io/v1",
      kind: "LocalSubjectAccessReview",
      metadata: { namespace },
      spec: {
        user: `system:serviceaccount:${namespace}:${account}`,
        resourceAttributes: { namespace, verb: "use", group: "windows.k8s.io", resource: "gmsacredentialspecs", name },
      },
    });
    return status.allowed;
  }

  private async credspec(name: string): Promise<Json> {
    return (await this.kube.get("windows.k8s.io/v1/GMSACredentialSpec", name)).credspec;
  }
}

/** Those of the pod and its containers. Like the real webhook, this overlooks init and ephemeral containers. */
function windowsOptionsOf({ spec }: Json): { path: string; options: Json }[] {
  const holders = [
    ["/spec", spec],
    ...spec.containers.map((c: Json, index: number) => [`/spec/containers/${index}`, c]),
  ];
  return holders
    .map(([path, holder]) => ({
      path: `${path}/securityContext/windowsOptions`,
      options: holder.securityContext?.windowsOptions,
    }))
    .filter(({ options }) => options !== undefined);
}
