import type { EcrRepository as Repository } from "@cdktf/provider-aws/lib/ecr-repository";
import { TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { addSynthCheck, fail } from "../terraform/errors";
import { checkLiteral, requireLiteralCollections, Rule } from "../terraform/validation";

const MAX_PATTERNS = 5;
const FIRST_PROVIDER = "6.8";

const PATTERN: Rule = {
  pattern: /^([\w.-]+|[\w.-]*(\*[\w.-]*){1,2})$/,
  maxLength: 128,
  problem: "is not a tag pattern. Use letters, digits, _ . and -, with at most two *.",
};

/** Lets a push overwrite some tags of an immutable repository. */
export function allowMutableTags(scope: IConstruct, repository: Repository, patterns: string[]): void {
  requireLiteralCollections(scope, { mutableTagPatterns: patterns });
  if (!Array.isArray(patterns) || patterns.length > MAX_PATTERNS) {
    fail(scope, `mutableTagPatterns is ${JSON.stringify(patterns)}. Give a list of at most ${MAX_PATTERNS} patterns.`);
  }
  if (patterns.length === 0) return;
  if (repository.imageTagMutabilityInput === "MUTABLE") {
    fail(
      scope,
      "mutableTagPatterns has no effect with immutableTags: false, where every tag is mutable. Remove one of the two.",
    );
  }
  repository.imageTagMutability = "IMMUTABLE_WITH_EXCLUSION";
  // An override, because the bindings for provider 5 lack this block.
  const filters = patterns.map((pattern, index) => ({
    filter: checkLiteral(scope, `mutableTagPatterns[${index}]`, pattern, PATTERN),
    filter_type: "WILDCARD",
  }));
  repository.addOverride("image_tag_mutability_exclusion_filter", filters);

  addSynthCheck(scope, () => {
    const version: string = TerraformStack.of(scope).toTerraform().terraform.required_providers.aws?.version ?? "";
    // An exact version, or a range that ends below 6.
    const highest =
      /^=?\s*(\d[\d.]*)$/.exec(version)?.[1] ?? (/~>\s*5\.|<\s*6(\.0)*\s*(,|$)/.test(version) ? "5" : undefined);
    if (highest === undefined || highest.localeCompare(FIRST_PROVIDER, "en", { numeric: true }) >= 0) return undefined;
    return `mutableTagPatterns needs AWS provider ${FIRST_PROVIDER}, and the stack asks for "${version}". Upgrade the provider, or use immutableTags: false.`;
  });
}
