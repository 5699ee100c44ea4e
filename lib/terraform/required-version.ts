import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ISynthesisSession, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { stackSingleton } from "./registry";

/** Declares the oldest Terraform and OpenTofu that can run the stack. */
export function requireVersion(scope: Construct, needsEphemeral: boolean): void {
  const files = stackSingleton(scope, "EksKitVersion", (stack, id) => new VersionFiles(stack, id));
  files.needsEphemeral ||= needsEphemeral;
}

// These are HCL files beside the JSON, because Terraform's version error quotes the line, comment and
// all. They also leave a `required_version` of the user's own in force. OpenTofu prefers the .tofu file.
class VersionFiles extends Construct {
  public needsEphemeral = false;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    const stack = TerraformStack.of(this);
    const inner = stack.synthesizer;
    stack.synthesizer = {
      synthesize: (session) => {
        inner.synthesize(session);
        this.write(session);
      },
    };
  }

  private write(session: ISynthesisSession): void {
    const folder = join(session.outdir, session.manifest.forStack(TerraformStack.of(this)).workingDirectory);
    for (const [extension, firstWithEphemeral] of Object.entries({ tf: "1.10", tofu: "1.11" })) {
      const constraint = this.needsEphemeral
        ? `">= ${firstWithEphemeral}" # To run on an older version, set ephemeralToken: false on the EksConnection.`
        : `">= 1.7" # The oldest version that cdktf-eks-kit supports.`;
      writeFileSync(
        join(folder, `eks-kit-version.${extension}`),
        `terraform {\n  required_version = ${constraint}\n}\n`,
      );
    }
  }
}
