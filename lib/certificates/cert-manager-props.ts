import { ChartSource } from "../cluster/chart-source";
import { ClusterOptions } from "../cluster/connection-base";
import { IImageMirror } from "../cluster/image-mirror";

export interface CertManagerProps extends ClusterOptions {
  /**
   * Where cert-manager runs, and keeps the Secrets of CAs. It is created if absent.
   *
   * @default "cert-manager"
   */
  readonly namespace?: string;

  /**
   * Another version or source of the chart.
   *
   * @default - v1.21.1 from oci://quay.io/jetstack/charts, for Kubernetes 1.33 to 1.36
   */
  readonly chart?: ChartSource;

  /**
   * Chart values, merged last.
   *
   * @default - the chart's own, with its CRDs on
   */
  readonly values?: Record<string, unknown>;

  /**
   * A mirror of quay.io among these serves all five images.
   *
   * @default - images come from quay.io
   */
  readonly imageMirrors?: IImageMirror[];

  /**
   * Moves cert-manager's webhook to port 10260, since a Fargate pod cannot use 10250.
   *
   * @default false
   */
  readonly fargate?: boolean;

  /**
   * Takes over a cert-manager that something else installed in `namespace`, and upgrades it to `chart` and `values`.
   *
   * @default false - such an install fails the apply, and is left as it was
   */
  readonly adoptExisting?: boolean;

  /**
   * How long to wait for cert-manager to be ready.
   *
   * @default 300
   */
  readonly timeoutSeconds?: number;
}

export interface ExistingCertManagerProps extends ClusterOptions {
  /**
   * Where it reads the Secrets of ClusterIssuers: its own namespace, unless `--cluster-resource-namespace` is set.
   *
   * @default "cert-manager"
   */
  readonly namespace?: string;
}
