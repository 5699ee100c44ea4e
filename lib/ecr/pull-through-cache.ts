import { DataAwsEcrPullThroughCacheRule } from "@cdktf/provider-aws/lib/data-aws-ecr-pull-through-cache-rule";
import { EcrPullThroughCacheRule } from "@cdktf/provider-aws/lib/ecr-pull-through-cache-rule";
import type { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { RemoteBackend, TerraformStack, Token } from "cdktf";
import { Construct } from "constructs";
import { declarePermission } from "../iam/deployer-permissions";
import { AwsEnvironment, AwsOptions } from "../iam/environment";
import { IImageMirror } from "../kubernetes/image-mirror";
import { fail, partId, warn } from "../terraform/errors";
import { hcl } from "../terraform/expression";
import { checkFramework } from "../terraform/fork-check";
import { Readiness } from "../terraform/ordering";
import { singleton } from "../terraform/registry";
import { checkLiteral, checkLiteralOrToken, postcondition, requireLiteral, Rule } from "../terraform/validation";
import { EcrRepository, REPOSITORY_NAME } from "./repository";
import { grantEcrActions, PULL_ACTIONS } from "./repository-base";

const DOCKER_HUB = "registry-1.docker.io";
const NEEDS_CREDENTIALS = /^(registry-1\.docker\.io|ghcr\.io|registry\.gitlab\.com|cgr\.dev|.+\.azurecr\.io)$/;

const OPEN_UPSTREAMS = /^(registry\.k8s\.io|quay\.io|public\.ecr\.aws|\d{12}\.dkr\.ecr\..+)$/;

const CACHE_PREFIX: Rule = {
  pattern: REPOSITORY_NAME.pattern,
  maxLength: 30,
  problem: 'is not a cache prefix. Use 2 to 30 lowercase letters and digits, with inner . _ - or /, such as "quay".',
};

const REGISTRY_HOST: Rule = {
  pattern: /^[a-z0-9-]+(\.[a-z0-9-]+)+$/,
  problem: `is not a registry's host. Use the host alone, such as "quay.io".`,
};

const CACHE_SECRET_ARN: Rule = {
  pattern: /^arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:\d{12}:secret:ecr-pullthroughcache\/[\w/+=.@-]+$/,
  problem: 'is not a secret that ECR may read. Use the ARN of a secret whose name starts with "ecr-pullthroughcache/".',
};

export interface EcrPullThroughCacheProps extends AwsOptions {
  /**
   * The registry to cache, as it appears in image names: `quay.io`, `registry.k8s.io`, `docker.io`. It must be a
   * literal.
   */
  readonly upstreamRegistry: string;

  /**
   * The prefix of the cached repositories' names, such as `quay`. An account can have only one rule for a prefix in
   * each region.
   */
  readonly prefix: string;

  /**
   * Uses the rule that the account already has for this prefix.
   *
   * @default false - the rule is created
   */
  readonly existingRule?: boolean;

  /**
   * Imports repositories that ECR already created on a first pull through the cache. The prefix must be known at plan.
   *
   * @default - true. Without `existingRule`, it is false if the prefix is a token or the stack has a `RemoteBackend`.
   */
  readonly adoptExisting?: boolean;

  /**
   * A Secrets Manager secret with the login for the upstream, named `ecr-pullthroughcache/...`.
   * Pass the secret's ARN. Docker Hub, GitHub, GitLab and Azure require a login.
   *
   * @default - anonymous pulls
   */
  readonly credentialArn?: string;

  /**
   * Lets destroy delete the cached images.
   *
   * @default - true, but false with `existingRule`, since others may pull the same images
   */
  readonly forceDelete?: boolean;
}

/**
 * An ECR pull-through cache, which serves a public registry's images from your account. Pass it in the `imageMirrors`
 * of a construct such as `CertManager`.
 */
export class EcrPullThroughCache extends Construct implements IImageMirror {
  public readonly upstreamRegistry: string;
  public readonly fqn: string;

  /** The underlying resource, for overrides. There is none with `existingRule`. */
  public readonly rule?: EcrPullThroughCacheRule;

  private readonly upstreamUrl: string;
  private readonly activeRule: EcrPullThroughCacheRule | DataAwsEcrPullThroughCacheRule;
  private readonly readiness: Readiness;
  private readonly pathsById = new Map<string, string>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: EcrPullThroughCacheProps,
  ) {
    super(scope, id);
    checkFramework(this);
    requireLiteral(this, "upstreamRegistry", props.upstreamRegistry, "images are matched with it at synth");
    this.upstreamRegistry = checkLiteral(this, "upstreamRegistry", props.upstreamRegistry, REGISTRY_HOST);
    this.upstreamUrl = this.upstreamRegistry === "docker.io" ? DOCKER_HUB : this.upstreamRegistry;

    this.rule = props.existingRule ? undefined : this.createRule();
    this.node.defaultChild = this.activeRule = this.rule ?? this.findRule();
    if (this.rule) checkLiteralOrToken(this, "prefix", props.prefix, CACHE_PREFIX, this.rule);
    else checkLiteral(this, "prefix", props.prefix, CACHE_PREFIX);
    this.readiness = new Readiness(this, () => [
      this.activeRule.id,
      ...this.repositories.map(({ repositoryArn }) => repositoryArn),
    ]);
    this.fqn = this.readiness.fqn;
  }

  /** The repositories that `mirrorRepository` has made, for lifecycle rules and sharing. */
  public get repositories(): EcrRepository[] {
    return this.node.children.filter((child) => child instanceof EcrRepository);
  }

  public mirrorRepository(upstreamPath: string): string {
    requireLiteral(this, "upstreamPath", upstreamPath, "it names a resource");
    const { prefix, existingRule, awsProvider } = this.props;
    const isOfficialImage = this.upstreamUrl === DOCKER_HUB && !upstreamPath.includes("/");
    const path = isOfficialImage ? `library/${upstreamPath}` : upstreamPath;
    const make = (scope: Construct, id: string): EcrRepository =>
      new EcrRepository(scope, partId(scope, id), {
        awsProvider,
        dependsOn: [this.activeRule],
        name: `${prefix}/${path}`,
        // The cache cannot refresh an immutable tag.
        immutableTags: false,
        forceDelete: this.props.forceDelete ?? !existingRule,
        adoptExisting: this.props.adoptExisting ?? (existingRule || this.canImport()),
      });
    // CDKTF turns each slash of an id into "--".
    const id = path.replaceAll("/", "--");
    const earlier = this.pathsById.get(id) ?? path;
    if (earlier !== path) {
      fail(
        this,
        `"${earlier}" and "${path}" would have the same Terraform address. Mirror one of them through a second cache, with existingRule.`,
      );
    }
    this.pathsById.set(id, path);
    return singleton(this, id, make).repositoryUrl;
  }

  /**
   * Lets an IAM role, such as the node role, pull any upstream image through the cache. This includes permission to
   * import images that are not cached yet.
   *
   * @param id a literal that names the grant's Terraform resource. Changing it replaces the resource.
   */
  public grantPull(id: string, roleName: string): IamRolePolicy {
    const { awsProvider, prefix } = this.props;
    const policy = grantEcrActions(this, id, {
      awsProvider,
      dependsOn: [this.activeRule],
      kind: "Pull",
      roleName,
      actions: [...PULL_ACTIONS, "ecr:BatchImportUpstreamImage", "ecr:CreateRepository"],
      resourceArn: AwsEnvironment.of(this, awsProvider).arn({ service: "ecr", resource: `repository/${prefix}/*` }),
    });
    return this.readiness.include(policy);
  }

  /** An import needs its id at plan, and makes `cdktf diff` fail with the remote backend. */
  private canImport(): boolean {
    const hasRemoteBackend = TerraformStack.of(this).node.children.some((child) => child instanceof RemoteBackend);
    return !hasRemoteBackend && !Token.isUnresolved(this.props.prefix);
  }

  private createRule(): EcrPullThroughCacheRule {
    const { awsProvider, credentialArn } = this.props;
    const rule = new EcrPullThroughCacheRule(this, "Rule", {
      provider: awsProvider,
      dependsOn: this.props.dependsOn,
      ecrRepositoryPrefix: this.props.prefix,
      upstreamRegistryUrl: this.upstreamUrl,
      credentialArn,
    });
    this.declareRuleActions(["ecr:CreatePullThroughCacheRule", "ecr:DeletePullThroughCacheRule"]);
    // ECR makes its own role with the account's first rule.
    declarePermission(this, {
      awsProvider,
      actions: ["iam:CreateServiceLinkedRole"],
      resources: [{ service: "iam", resource: "role/aws-service-role/pullthroughcache.ecr.amazonaws.com/*" }],
    });

    if (credentialArn !== undefined) {
      checkLiteralOrToken(this, "credentialArn", credentialArn, CACHE_SECRET_ARN, rule);
      this.declareRuleActions(["ecr:UpdatePullThroughCacheRule"]);
      const anyResource = { service: "secretsmanager", resource: "secret:ecr-pullthroughcache/*" };
      declarePermission(this, {
        awsProvider,
        actions: ["secretsmanager:GetSecretValue"],
        resources: [credentialArn],
        anyResource,
      });
    } else if (NEEDS_CREDENTIALS.test(this.upstreamUrl)) {
      fail(this, `ECR pulls from upstreamRegistry "${this.upstreamRegistry}" only with a login. Set credentialArn.`);
    }
    if (![OPEN_UPSTREAMS, NEEDS_CREDENTIALS].some((supported) => supported.test(this.upstreamUrl))) {
      warn(
        this,
        `upstreamRegistry "${this.upstreamRegistry}" is not on ECR's list, so the apply will probably fail. ECR caches registry.k8s.io, quay.io, public.ecr.aws, docker.io, ghcr.io, registry.gitlab.com, cgr.dev, Azure and other ECR registries.`,
      );
    }
    return rule;
  }

  private findRule(): DataAwsEcrPullThroughCacheRule {
    const { awsProvider, prefix, credentialArn } = this.props;
    if (credentialArn !== undefined) fail(this, "credentialArn cannot change an existingRule. Remove one of the two.");
    const problem = `the rule for prefix "${prefix}" caches ${hcl`self.upstream_registry_url`}, not ${this.upstreamUrl}. Choose another prefix.`;
    this.declareRuleActions([]);
    const rule = new DataAwsEcrPullThroughCacheRule(this, "Rule", {
      provider: awsProvider,
      dependsOn: this.props.dependsOn,
      ecrRepositoryPrefix: prefix,
    });
    postcondition(this, rule, hcl`self.upstream_registry_url == ${this.upstreamUrl}`, problem);
    return rule;
  }

  /** IAM cannot scope these actions to one rule. */
  private declareRuleActions(changes: string[]): void {
    const actions = ["ecr:DescribePullThroughCacheRules", ...changes];
    declarePermission(this, { awsProvider: this.props.awsProvider, actions, resources: ["*"] });
  }
}
