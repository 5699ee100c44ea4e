import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

const EXAMPLES = path.join(__dirname, "..", "..", "examples");
const APPS = fs.readdirSync(EXAMPLES).filter((name) => fs.existsSync(path.join(EXAMPLES, name, "main.ts")));

/** Each resource's address and provider, with the namespace and name of a release. */
function storedNames(stackFolder: string): string[] {
  const { resource = {} } = JSON.parse(fs.readFileSync(path.join(stackFolder, "cdk.tf.json"), "utf8"));
  return Object.entries<object>(resource).flatMap(([type, resources]) =>
    Object.entries(resources).map(([id, { provider = "default", namespace, name }]) =>
      [`${type}.${id}`, `via ${provider}`, ...(type === "helm_release" ? [`is ${namespace}/${name}`] : [])].join(" "),
    ),
  );
}

// Users' states hold these names. A line may be added; one that changes or goes needs a migration first.
test.each(APPS)("the %s example keeps its resource addresses and release names", async (example) => {
  const outdir = fs.mkdtempSync(path.join(os.tmpdir(), "stored-names-"));
  Object.assign(process.env, { CDKTF_OUTDIR: outdir, CLUSTER_NAME: "main" });
  try {
    await import(path.join(EXAMPLES, example, "main.ts"));
    const stacks = path.join(outdir, "stacks");
    expect(fs.readdirSync(stacks).flatMap((stack) => storedNames(path.join(stacks, stack)))).toMatchSnapshot();
  } finally {
    fs.rmSync(outdir, { recursive: true });
  }
});
