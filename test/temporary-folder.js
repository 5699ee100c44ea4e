/* eslint-disable @typescript-eslint/no-require-imports -- Jest loads this file without a transform. */
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/** Gives the run a temporary folder of its own, because CDKTF leaves one behind for each app of a test. */
module.exports = () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tests-"));
  process.env.TMPDIR = folder;
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
};
