import { Annotations, IAspect, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { blocksOf } from "./blocks";
import { findingsIn } from "./rules";

export interface RemoteRunCheckProps {
  /**
   * Findings to ignore, written as the error shows them. Each is a construct's path such as "prod/Legacy",
   * which also covers its children, or a path and one attribute such as "prod/Helm:kubernetes.exec".
   *
   * @default - every finding is reported
   */
  readonly allow?: string[];
}

const IMPORT_WITH_REMOTE_BACKEND =
  'is a RemoteBackend, and the stack has an import block, as adoptExisting makes. "cdktf diff" then passes -generate-config-out, which that backend refuses. Use CloudBackend.';

/**
 * Fails the synth of a stack that would fail on a Terraform Cloud worker, which has only
 * Terraform and the stack's folder.
 *
 * Add it with `Aspects.of(stack).add(new RemoteRunCheck())`. It reads the stack's final
 * configuration, so it sees your own resources, overrides and what other aspects change.
 */
export class RemoteRunCheck implements IAspect {
  private readonly allow: string[];
  private readonly visited = new WeakSet<IConstruct>();

  constructor(props: RemoteRunCheckProps = {}) {
    this.allow = props.allow ?? [];
  }

  public visit(node: IConstruct): void {
    this.visited.add(node);
    if (node.node.scope && this.visited.has(node.node.scope)) return;
    // Validations run after every aspect has been applied.
    node.node.addValidation({ validate: () => this.check(node) });
  }

  private check(scope: IConstruct): string[] {
    const stack = TerraformStack.of(scope);
    const configuration = stack.toTerraform();
    const errors: string[] = [];
    const backend = `${stack.node.path}/backend`;
    if (
      scope === stack &&
      configuration.import &&
      configuration.terraform?.backend?.remote &&
      !this.isAllowed(backend)
    ) {
      Annotations.of(scope).addWarning(`${backend} ${IMPORT_WITH_REMOTE_BACKEND}`);
    }

    for (const block of blocksOf(stack, configuration)) {
      if (!isWithin(block.path, scope.node.path)) continue;
      for (const { attribute, message, isWarning } of findingsIn(block, configuration.locals ?? {})) {
        const place = attribute ? `${block.path}:${attribute}` : block.path;
        if (this.isAllowed(place)) continue;
        if (isWarning) Annotations.of(scope).addWarning(`${place} ${message}`);
        else errors.push(`${place} ${message}`);
      }
    }
    return errors;
  }

  private isAllowed(place: string): boolean {
    return this.allow.some((allowed) => isWithin(place, allowed));
  }
}

function isWithin(place: string, path: string): boolean {
  return place === path || place.startsWith(`${path}/`) || place.startsWith(`${path}:`);
}
