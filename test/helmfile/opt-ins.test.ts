import { CHART, names, onlyRelease, plan, web } from "./project";

describe("ignoreHooks", () => {
  const file = `hooks: [{ name: login, command: aws }]\n${web("hooks:\n  - { command: kubectl, args: [hunter2] }\n  - command: {{ exec }}")}  - { name: other, ${CHART}, hooks: [{}] }`;

  test("is needed for a hook", () => {
    expect(() => plan({ "helmfile.yaml.gotmpl": file })).toThrow(/:1: "hooks" in a helmfile .* set "ignoreHooks"/);
  });

  test("warns of each hook of the selected releases, without its arguments", () => {
    const { stages, warnings } = plan({ "helmfile.yaml.gotmpl": file }, { ignoreHooks: true, selectors: ["name=web"] });

    expect(stages[0]).toHaveLength(1);
    expect(warnings.map((warning) => warning.replace(/.*gotmpl/, ""))).toEqual([
      ':1: the hook "login" of this helmfile is not run, since "ignoreHooks" is set.',
      ':6: the hook "kubectl" of default/web is not run, since "ignoreHooks" is set.',
      ':7: the hook of default/web is not run, since "ignoreHooks" is set.',
    ]);
  });
});

describe("secretsFromCode", () => {
  const secretsFromCode = true;
  const encrypted =
    "db:\n  password: ENC[AES256_GCM,data:x]\nkeys:\n  - ENC[AES256_GCM,data:y]\nsops:\n  version: 3.9.0\n";
  const both = { db: { password: "p" }, keys: ["k"] };

  describe("for a release", () => {
    const files = {
      "helmfile.yaml": web('values: [{ db: { user: u, password: example } }]\nsecrets: ["{{ .Release.Name }}.yaml"]'),
      "web.yaml": encrypted,
    };

    test("takes the secrets from releaseValues", () => {
      expect(onlyRelease(files, { secretsFromCode, releaseValues: { web: both } }).values).toEqual({
        db: { user: "u", password: "p" },
        keys: ["k"],
      });
      expect(() => plan(files, { releaseValues: { web: both } })).toThrow(
        /:5: "secrets" in a release .* set "secretsFromCode"/,
      );
    });

    test("is an error when they do not all arrive, even where a plain value would fill in", () => {
      expect(() => plan(files, { secretsFromCode })).toThrow(
        /:5: "secretsFromCode" is set, but releaseValues\["default\/web"\] is empty/,
      );
      expect(() => plan(files, { secretsFromCode, releaseValues: { web: { keys: [] } } })).toThrow(
        /:5: the secret "db.password" of .*web.yaml is not in releaseValues\["default\/web"\]/,
      );
    });

    test.each([
      ["is absent", {}],
      ["is encrypted whole", { "s.yaml": Buffer.from("\0GITCRYPT\0\xff", "latin1") }],
    ])("warns that it cannot check a file that %s", (_, more) => {
      const { warnings } = plan(
        { "helmfile.yaml": web("secrets: [s.yaml]"), ...more },
        { secretsFromCode, releaseValues: { web: both } },
      );

      expect(warnings).toEqual([expect.stringMatching(/:4: the keys of "s.yaml" cannot be read/)]);
    });

    test("needs nothing for a file that helmfile would skip", () => {
      expect(names(web("missingFileHandler: Info\nsecrets: [absent.yaml]"), { secretsFromCode })).toEqual(["web"]);
    });
  });

  describe("for an environment", () => {
    const reading = (template: string) => ({
      "helmfile.yaml": `environments: { default: { secrets: [s.yaml], values: [{ db: { user: u, password: example } }] } }\n---\n${web("values: [v.gotmpl]")}`,
      "s.yaml": encrypted,
      "v.gotmpl": template,
    });

    test("takes the secrets from stateValues, and the rest from the files", () => {
      expect(onlyRelease(reading("{{ toYaml .Values.db }}"), { secretsFromCode, stateValues: both }).values).toEqual({
        user: "u",
        password: "p",
      });
      expect(() => plan(reading("{{ toYaml .Values.db }}"), { stateValues: both })).toThrow(
        /:1: the environment's "secrets" .* set "secretsFromCode"/,
      );
    });

    test("is an error when none arrives", () => {
      expect(() => plan(reading(""), { secretsFromCode })).toThrow(
        /:1: "secretsFromCode" is set, but "stateValues" is empty/,
      );
    });

    test.each([".Values.db.password", "toJson .Values", 'get "db.password" "d" .Values'])(
      "is an error when %s reads one that did not",
      (code) => {
        expect(() => plan(reading(`a: {{ ${code} }}`), { secretsFromCode, stateValues: { keys: ["k"] } })).toThrow(
          /:1: the secret "db.password" of .*s.yaml is not in "stateValues"/,
        );
      },
    );
  });
});
