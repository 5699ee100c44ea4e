import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { parse } from "yaml";
import { BUNDLED_VERSION } from "../../lib/kubernetes/local-chart";
import { REPOSITORY_ROOT } from "../sandbox/support/paths";

test("each bundled chart has the version that synth assumes, and no dependencies", () => {
  const charts = globSync("lib/**/Chart.yaml", { cwd: REPOSITORY_ROOT, absolute: true }).map((file) =>
    parse(readFileSync(file, "utf8")),
  );

  expect(new Set(charts.map(({ version, dependencies }) => dependencies ?? version))).toEqual(
    new Set([BUNDLED_VERSION]),
  );
});
