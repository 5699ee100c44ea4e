import { EksAddon } from "@cdktf/provider-aws/lib/eks-addon";
import { TerraformHclModule, Token } from "cdktf";
import { ManagedAddon, WindowsSupport, WindowsSupportProps } from "../../lib";
import { synthesize, testStack, warningsOf } from "../assertions";

const dnsForwarders = { "corp.example.com": ["10.0.0.10"] };

function supportWith(props: Partial<WindowsSupportProps>, { stack, cluster } = testStack()) {
  return { stack, cluster, windows: new WindowsSupport(stack, "Windows", { cluster, ...props }) };
}

describe("each setting has one owner", () => {
  test.each<[Partial<WindowsSupportProps>, string]>([
    [{}, '"vpc-cni". If that is an EKS add-on, declare it as a ManagedAddon, or pass vpcCniConfiguration()'],
    [{ enableIpam: false, dnsForwarders }, '"coredns". If that is an EKS add-on'],
  ])("%j names none", (props, message) => {
    expect(() => synthesize(supportWith(props).stack)).toThrow(`nothing carries its settings to ${message}`);
  });

  test.each(["before", "after"])("a ManagedAddon %s it cannot be self-managed too", (when) => {
    const context = testStack();
    const declare = () => new ManagedAddon(context.stack, "Cni", { cluster: context.cluster, name: "vpc-cni" });
    if (when === "before") declare();
    supportWith({ selfManagedVpcCni: true }, context);
    if (when === "after") declare();
    expect(() => synthesize(context.stack)).toThrow(
      /"vpc-cni" is configured through .*prod\/Cni.*, which would undo each other/,
    );
  });

  test("the module's add-on cannot be self-managed too", () => {
    const { stack, windows } = supportWith({ enableIpam: false, selfManagedCoreDns: true });
    windows.coreDnsConfiguration();
    expect(() => synthesize(stack)).toThrow(
      "selfManagedCoreDns and coreDnsConfiguration(), which would undo each other",
    );
  });

  test("a ManagedAddon must come first", () => {
    const { stack, cluster } = supportWith({});
    new ManagedAddon(stack, "Cni", { cluster, name: "vpc-cni" });
    expect(() => synthesize(stack)).toThrow("prod/Cni is declared after this construct");
  });

  test("an add-on elsewhere in the stack gives a warning", () => {
    const context = testStack();
    new TerraformHclModule(context.stack, "Eks", {
      source: "a/eks/aws",
      variables: { cluster_addons: { "vpc-cni": {} } },
    });
    new EksAddon(context.stack, "Dns", { clusterName: "main", addonName: "coredns" });
    supportWith({ selfManagedVpcCni: true, selfManagedCoreDns: true }, context);
    expect(warningsOf(context.stack)).toEqual([
      expect.stringContaining('prod/Eks declares the add-on "vpc-cni"'),
      expect.stringContaining('prod/Dns declares the add-on "coredns"'),
    ]);
  });
});

test.each<[WindowsSupportProps["dnsForwarders"], string]>([
  [{ "*.example.com": ["10.0.0.1"] }, 'the domain "*.example.com" is not a DNS name.'],
  [{ "a.com {\n": ["10.0.0.1"] }, "is not a DNS name."],
  [{ local: ["10.0.0.1"] }, "would take the cluster's own names from CoreDNS"],
  [{ "svc.Cluster.local": ["10.0.0.1"] }, "would take the cluster's own names from CoreDNS"],
  [{ "a.com": ["10.0.0.1"], "A.com.": ["10.0.0.2"] }, 'has "a.com" twice'],
  [{ "a.com": [] }, "is not a list of 1 to 15 IP addresses."],
  [{ "a.com": Array(16).fill("10.0.0.1") }, "is not a list of 1 to 15 IP addresses."],
  [{ "a.com": ["dc1.a.com"] }, 'has "dc1.a.com", which is not an IP address.'],
  [{ "a.com": ["10.0.0.256"] }, 'has "10.0.0.256", which is not an IP address.'],
  [{ "a.com": "10.0.0.1" as never }, "is not a list."],
  [Token.asAny(Token.asString({})) as never, "dnsForwarders is a token as a whole."],
])("refuses the forwarders %j", (forwarders, message) => {
  expect(() => supportWith({ dnsForwarders: forwarders })).toThrow(message);
});

test("takes ports, IPv6 addresses and reverse zones", () => {
  const servers = ["10.0.0.1:5353", "fd00::1", "[fd00::2]:53"];
  const { stack, windows } = supportWith({ enableIpam: false, dnsForwarders: { "10.in-addr.arpa": servers } });
  stack.addOverride("locals.result", windows.coreDnsConfiguration());
  expect(synthesize(stack).locals.result).toContain(
    `10.in-addr.arpa:53 {\\n    errors\\n    cache 30\\n    forward . ${servers.join(" ")}`,
  );
});

describe("a Corefile of the user's own", () => {
  const add = (lines: string) => () =>
    supportWith({ dnsForwarders }).windows.coreDnsConfiguration({ corefile: `.:53 {\n  ready\n}\n${lines}\n}` });

  test.each([
    "corp.example.com {",
    "  Corp.Example.com.:53 {\r",
    "dns://corp.example.com:53{",
    "a.org:53 corp.example.com:53, b.org {",
  ])("cannot have the domain's server block too: %j", (line) =>
    expect(add(line)).toThrow('the Corefile already has a server block for "corp.example.com"'),
  );

  test.each([
    "# corp.example.com {",
    "#corp.example.com {",
    "eu.corp.example.com {",
    "corp.example.com:5353 {",
    "  cache 30 corp.example.com {",
    "corpXexample.com {",
  ])("can have %j", (line) => expect(add(line)).not.toThrow());

  test("must keep the ready plugin", () => {
    const { windows } = supportWith({ dnsForwarders });
    expect(() => windows.coreDnsConfiguration({ corefile: ".:53 {\n  # ready\n}" })).toThrow(
      'lacks the plugin "ready"',
    );
  });
});

test("refuses a VPC CNI configuration that says the opposite", () => {
  expect(() => supportWith({}).windows.vpcCniConfiguration({ enableWindowsIpam: false })).toThrow("Remove that key");
});
