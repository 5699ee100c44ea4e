import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import * as net from "node:net";
import * as path from "node:path";
import { ACCOUNT_ID, REGION } from "./aws/account";
import { HelmRepository } from "./helm-repository";
import { issue, newKey } from "./stand-ins/x509";
import { HttpReply, HttpRequest, isSignedIn, jsonReply, listenerFor } from "./support/http";

/** The first is public, and the others ask for a login. */
export const OCI_HOSTS = {
  quay: "quay.io",
  private: "registry.example.org",
  ecr: `${ACCOUNT_ID}.dkr.ecr.${REGION}.amazonaws.com`,
};

const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";
const NOT_FOUND = jsonReply({ errors: [{ code: "NAME_UNKNOWN" }] }, 404);

/** Serves the Helm repository's charts as OCI artifacts, under any path. Terraform reaches it through a proxy on loopback. */
export class OciRegistry {
  public static async start(folder: string, charts: HelmRepository): Promise<OciRegistry> {
    const key = newKey();
    const cert = await issue({ commonName: "registry", dnsNames: Object.values(OCI_HOSTS), isCA: true }, key, { key });
    const certificateFile = path.join(folder, "registry.pem");
    fs.writeFileSync(certificateFile, cert);

    const server = https.createServer(
      { key, cert },
      listenerFor((request): HttpReply => registry.reply(request)),
    );
    const proxy = http.createServer((_, response) => response.writeHead(403).end());
    const tunnels = new Set<net.Socket>();
    proxy.on("connect", (request, socket: net.Socket) => {
      tunnels.add(socket.on("error", () => {}).on("close", () => tunnels.delete(socket)));
      if (!Object.values(OCI_HOSTS).includes(request.url!.replace(/:443$/, "")))
        return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      return server.emit("connection", socket);
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const stop = async () => {
      tunnels.forEach((socket) => socket.destroy());
      await once(proxy.close(), "close");
    };
    const proxyUrl = `http://127.0.0.1:${(proxy.address() as net.AddressInfo).port}`;
    const registry = new OciRegistry(charts, { HTTPS_PROXY: proxyUrl, SSL_CERT_FILE: certificateFile }, stop);
    return registry;
  }

  /** For each host that asks for a login, those that it takes, as `user:password`. */
  public readonly logins: Record<string, string[]> = { [OCI_HOSTS.private]: [], [OCI_HOSTS.ecr]: [] };
  /** Each chart archive that was downloaded, as `host/path`. */
  public readonly pulls = new Set<string>();

  private constructor(
    private readonly charts: HelmRepository,
    /** Go sends everything but loopback to the proxy, which refuses every host but the registry's. */
    public readonly environment: Record<string, string>,
    public readonly stop: () => Promise<void>,
  ) {}

  private reply(request: HttpRequest): HttpReply {
    const { hostname, pathname } = request.url;
    if (hostname in this.logins && !isSignedIn(request, this.logins[hostname])) {
      return { status: 401, headers: { "www-authenticate": 'Basic realm="registry"' }, body: "" };
    }
    if (pathname === "/v2/") return jsonReply({});

    const [, repository = "", kind, reference] = /^\/v2\/(.+)\/(tags|manifests|blobs)\/([^/]+)$/.exec(pathname) ?? [];
    const versions = this.charts.versionsOf(path.basename(repository));
    if (kind === "tags") return jsonReply({ name: repository, tags: versions.map(({ metadata }) => metadata.version) });

    for (const { metadata, content } of versions) {
      const config = blob("application/vnd.cncf.helm.config.v1+json", JSON.stringify(metadata));
      const archive = blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", content);
      const index = {
        schemaVersion: 2,
        mediaType: MANIFEST_TYPE,
        config: config.descriptor,
        layers: [archive.descriptor],
      };
      const manifest = blob(MANIFEST_TYPE, JSON.stringify(index));
      if (kind === "manifests" && [metadata.version, manifest.descriptor.digest].includes(reference))
        return manifest.reply;
      if (kind === "blobs" && reference === config.descriptor.digest) return config.reply;
      if (kind === "blobs" && reference === archive.descriptor.digest) {
        this.pulls.add(`${hostname}/${repository}`);
        return archive.reply;
      }
    }
    return NOT_FOUND;
  }
}

function blob(mediaType: string, body: string | Buffer) {
  const [digest, size] = [`sha256:${createHash("sha256").update(body).digest("hex")}`, Buffer.byteLength(body)];
  const headers = { "content-type": mediaType, "content-length": `${size}`, "docker-content-digest": digest };
  return { descriptor: { mediaType, digest, size }, reply: { headers, body } };
}
