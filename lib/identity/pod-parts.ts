/** The AWS SDK that reads a pod's credentials. */
export enum AwsSdk {
  /** Python, Go, Java 2 and the CLI, which run a credential process. */
  CREDENTIAL_PROCESS = "CREDENTIAL_PROCESS",
  /** Java 1, which reloads a profile file. */
  JAVA_1 = "JAVA_1",
}

// These are spelled alike in a manifest and in the Kubernetes provider's typed resources.

/** A pod's volume. */
export interface CredentialsVolume {
  readonly name: string;
  readonly secret: CredentialsSecret;
}

/** The Secret behind a volume. */
export interface CredentialsSecret {
  readonly secretName: string;
}

/** A container's mount. */
export interface CredentialsMount {
  readonly name: string;
  readonly mountPath: string;
  readonly readOnly: boolean;
}

/** A container's environment variable. */
export interface EnvironmentVariable {
  readonly name: string;
  readonly value: string;
}
