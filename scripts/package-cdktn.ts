// `npm run package:cdktn`: makes cdktn-eks-kit in artifacts/. It is the CDKTF package with other imports.
import * as fs from "node:fs";
import * as path from "node:path";
import { REPOSITORY_ROOT } from "../test/sandbox/support/paths";
import { packForCdktn } from "./packaging/pack";

const artifacts = path.join(REPOSITORY_ROOT, "artifacts");
fs.mkdirSync(artifacts, { recursive: true });
console.log(path.relative(process.cwd(), packForCdktn(artifacts)));
