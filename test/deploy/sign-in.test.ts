// The access tests are judged by the sandbox's sign-in. These hold it to what EKS does.
import { stringify } from "yaml";
import { ACCOUNT, personEntry, role, user } from "../auth/fixtures";
import { eventually, useSandbox } from "../sandbox";
import { useAwsAuth } from "./auth/support";

const sandbox = useSandbox();
const live = useAwsAuth(sandbox);
const clusterName = "sandbox";
const whoIs = (arn: string) => sandbox.cluster.as(arn).whoAmI();

const DEV = { username: "dev", groups: ["viewers"] };
const roles = (...entries: object[]) => ({ mapRoles: stringify(entries) });

test.each<[string, Record<string, string>, string, object | undefined]>([
  ["no entry", {}, role("dev"), undefined],
  [
    "keys and an ARN in another case",
    roles({ roleARN: role("DEV"), userName: "dev", groups: ["viewers"] }),
    role("dev"),
    DEV,
  ],
  ["a section in another case", { maproles: stringify([personEntry("dev")]) }, role("dev"), undefined],
  ["two entries", roles(personEntry("dev", ["first"]), personEntry("dev")), role("dev"), DEV],
  ["a role with a path, mapped without it", roles(personEntry("dev")), role("team/dev"), DEV],
  ["a role with a path, mapped with it", roles(personEntry("team/dev")), role("team/dev"), undefined],
  ["a user with a path", { mapUsers: stringify([{ userarn: user("a/dev"), ...DEV }]) }, user("a/dev"), DEV],
  ["a role under mapUsers", { mapUsers: stringify([{ userarn: role("dev"), ...DEV }]) }, role("dev"), DEV],
  ["both sections", { ...roles(personEntry("dev")), mapUsers: `- userarn: ${role("dev")}` }, role("dev"), DEV],
  ["a null ARN before it", roles({ rolearn: null }, personEntry("dev")), role("dev"), DEV],
  ["an error after it", { mapRoles: `${stringify([personEntry("dev")])}- [` }, role("dev"), undefined],
  ["no username", roles({ rolearn: role("dev"), groups: ["a"] }), role("dev"), { username: "", groups: ["a"] }],
  ["its account", { mapAccounts: `- ${ACCOUNT}` }, role("dev"), { username: role("dev"), groups: [] }],
])("aws-auth with %s", async (_, data, arn, identity) => {
  sandbox.cluster.authenticationMode = "CONFIG_MAP";
  await live().write(data);
  expect(await whoIs(arn)).toEqual(identity);
});

test("an access entry needs its principal, takes time to work, wins over aws-auth, and dies with its role", async () => {
  const { aws, cluster } = sandbox;
  const principalArn = role("team/dev");
  const create = () => aws.eks("CreateAccessEntry", { clusterName, principalArn, username: "entry" });
  cluster.authenticationMode = "API_AND_CONFIG_MAP";
  await live().addRole(personEntry("dev"));
  await expect(create()).rejects.toThrow("invalid principal");

  await aws.createPrincipal(principalArn);
  cluster.identities.delaySeconds = 3;
  await create();
  expect(await whoIs(principalArn)).toEqual(DEV);
  await eventually(async () => expect(await whoIs(principalArn)).toEqual({ username: "entry", groups: [] }));

  cluster.identities.delaySeconds = 0;
  await aws.eks("AssociateAccessPolicy", {
    clusterName,
    principalArn,
    policyArn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy",
    accessScope: { type: "namespace", namespaces: ["kube-*"] },
  });
  const dev = cluster.as(principalArn);
  const asked = [
    dev.can("list", "pods", "kube-system"),
    dev.can("list", "secrets", "kube-system"),
    dev.can("list", "pods", "default"),
  ];
  expect(await Promise.all(asked)).toEqual([true, false, false]);

  cluster.authenticationMode = "API";
  await aws.iam("DeleteRole", { RoleName: "dev" });
  await aws.createPrincipal(principalArn);
  expect(await whoIs(principalArn)).toBeUndefined();
});
