// The last step of `npm run prepare`. It makes each import in dist/ load its module on first use. So a synth loads only
// the features, provider modules and libraries that its stack needs, and the source keeps ordinary imports.
import * as fs from "node:fs";
import * as path from "node:path";

/** How TypeScript compiles a named import, or an export by name. The module is then only ever read as `name_1.member`. */
const IMPORT = /^(?:const|var) (\w+_\d+) = (require\("(?!node:)[^"]+"\));$/gm;

for (const name of fs.readdirSync("dist", { recursive: true, encoding: "utf8" })) {
  if (!name.endsWith(".js")) continue;
  const file = path.join("dist", name);
  // The proxy puts the module in its own place, so later reads cost nothing more.
  const code = fs
    .readFileSync(file, "utf8")
    .replace(IMPORT, "let $1 = new Proxy({}, { get: (_, key) => ($1 = $2)[key] });");
  fs.writeFileSync(file, code);
}
