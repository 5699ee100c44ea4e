import { Json } from "../support/http";

/** A Terraform command that failed. Its message is on one line, however Terraform wrapped it. */
export class TerraformError extends Error {
  constructor(
    command: string,
    public readonly output: string,
  ) {
    const fromFirstError = output.slice(Math.max(0, output.search(/^Error: /m)));
    super(`${command} failed: ${fromFirstError.replace(/\s+/g, " ").trim()}`);
  }
}

/** The changes in the output of `plan -json`, sorted, each as `"<action> <address>"`. */
export function changesIn(output: string): string[] {
  const changes = eventsIn(output).flatMap((event) => {
    // OpenTofu reports opening an ephemeral resource, which changes nothing.
    if (event.type === "planned_change" && event.change.action !== "open") {
      return [`${event.change.action} ${event.change.resource.addr}`];
    }
    return Object.entries<Json>(event.type === "outputs" ? event.outputs : {})
      .filter(([, { action }]) => action !== "noop")
      .map(([name, { action }]) => `${action} output.${name}`);
  });
  return changes.sort();
}

/** The errors and warnings in the output of a command run with `-json`, as text. */
export function diagnosticsIn(output: string): string {
  return eventsIn(output)
    .filter((event) => event.type === "diagnostic")
    .map(({ "@message": summary, diagnostic: { address, detail } }) =>
      [summary, address && `with ${address}`, detail].filter(Boolean).join("\n"),
    )
    .join("\n\n");
}

function eventsIn(output: string): Json[] {
  const lines = output.split("\n").filter((line) => line.startsWith('{"@level"'));
  return lines.map((line) => JSON.parse(line));
}
