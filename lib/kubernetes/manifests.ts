import type { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable, Lazy, Token } from "cdktf";
import { Construct } from "constructs";
import { ClusterOptions } from "../connection/connection-base";
import { fail } from "../terraform/errors";
import { escapeTemplates, isPlainMap } from "../terraform/escaping";
import { hcl, local } from "../terraform/expression";
import { bundledChart } from "./chart-source";
import { HelmChart } from "./helm-chart";

export interface ManifestsProps extends ClusterOptions {
  /** The name of the Helm release that holds the objects. Changing it deletes them and makes them again. */
  readonly name: string;

  /**
   * The namespace of the release, and of objects that name none. It must exist.
   *
   * @default "default"
   */
  readonly namespace?: string;

  /** Kubernetes objects. Text stays text, and tokens may stand anywhere. */
  readonly manifests: Record<string, unknown>[];

  /**
   * Leaves the objects in the cluster when they are removed from the code or destroyed.
   *
   * @default false
   */
  readonly keepOnDestroy?: boolean;

  /**
   * Takes over objects of the same names that something else made.
   *
   * @default false - such an object fails the apply
   */
  readonly adoptExisting?: boolean;
}

/**
 * Kubernetes objects of any kind. The plan needs neither the cluster nor their CRD.
 *
 * Put a CRD and its objects in two `Manifests`, the second depending on the first.
 */
export class Manifests extends Construct implements ITerraformDependable {
  /** The underlying resource, for overrides. */
  public readonly release: Release;

  private readonly objects: Record<string, unknown>[] = [];

  constructor(scope: Construct, id: string, props: ManifestsProps) {
    super(scope, id);
    const { manifests, keepOnDestroy = false, namespace = "default", ...options } = props;
    const isToken = Token.isUnresolved(manifests);
    if (!isToken) for (const manifest of manifests) this.addManifest(manifest);
    const objects = Lazy.anyValue({ produce: () => escapeTemplates(this.objects) });
    // CDKTF leaves the id "Default" out of addresses.
    this.release = new HelmChart(this, "Default", {
      ...options,
      namespace,
      createNamespace: false,
      chart: bundledChart("kubernetes"),
      values: {
        manifests: isToken ? hcl`concat(${manifests}, ${local(this, "Added", objects)})` : objects,
        keepOnDestroy,
      },
    }).release;
  }

  public get fqn(): string {
    return this.release.fqn;
  }

  /** Adds one more object to the release. */
  public addManifest(manifest: Record<string, unknown>): void {
    this.checkObject(manifest, this.objects.length);
    this.objects.push(manifest);
  }

  private checkObject(manifest: unknown, index: number): void {
    if (Token.isUnresolved(manifest)) return;
    if (!isPlainMap(manifest))
      fail(this, `manifests[${index}] is not an object. Parse YAML first, and pass each document.`);
    const { apiVersion, kind, metadata } = manifest;
    const name = isPlainMap(metadata) ? metadata.name : metadata;
    for (const [field, value] of Object.entries({ apiVersion, kind, "metadata.name": name })) {
      if (!value)
        fail(this, `manifests[${index}] has no ${field}. Every object needs apiVersion, kind and metadata.name.`);
    }
  }
}
