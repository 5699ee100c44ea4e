/** Six CRDs of 1.9 MB in all, with the deep and wordy schemas that generated ones have. The first has the label. */
export function largeCrds(revision: string) {
  const words = "the of a field that is used to set when which must be for each pod volume secret name key".split(" ");
  let seed = 1;
  const pick = (items: string[]) => items[(seed = (seed * 48_271) % 2_147_483_647) % items.length];
  const sentences = Array.from({ length: 100 }, () => Array.from({ length: 30 }, () => pick(words)).join(" "));
  const schema = (depth: number): object => ({
    description: `${pick(sentences)}.\n${pick(sentences)}.`,
    type: depth > 0 ? "object" : "string",
    ...(depth > 0 && {
      properties: Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`field${index}`, schema(depth - 1)])),
    }),
  });
  return Array.from({ length: 6 }, (_, index) => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `large${index}s.example.org`, labels: { revision: index === 0 ? revision : "fixed" } },
    spec: {
      group: "example.org",
      scope: "Namespaced",
      names: { kind: `Large${index}`, plural: `large${index}s` },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", properties: { spec: schema(3) } } },
        },
      ],
    },
  }));
}
