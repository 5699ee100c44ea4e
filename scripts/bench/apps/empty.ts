import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, TerraformStack } from "cdktf";

const app = new App();
new AwsProvider(new TerraformStack(app, "bench"), "Aws");
app.synth();
