export const API_GROUP = "windows.k8s.io";
export const KIND = "GMSACredentialSpec";
export const PLURAL = "gmsacredentialspecs";

/** The name that upstream's script gives to most of what it installs. */
export const UPSTREAM_NAME = "gmsa-webhook";

/** The name of our Deployment, Service and RBAC. It differs from upstream's, so both can run during a takeover. */
export const SERVER_NAME = "gmsa-admission";

/** Holds the Helm releases of cluster-wide objects, which then do not move with the webhook's namespace. */
export const RELEASE_NAMESPACE = "kube-system";
