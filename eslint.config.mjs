import prettier from "eslint-plugin-prettier";
import typescript from "typescript-eslint";

const base = ["terraform", "iam", "cluster"];

/** The folders of lib/ that each folder may import. Imports point one way. */
const layers = {
  terraform: [],
  iam: ["terraform"],
  cluster: ["terraform", "iam"],
  auth: base,
  certificates: base,
  ecr: base,
  gmsa: [...base, "certificates"],
  helmfile: base,
  identity: base,
  teleport: base,
};

const providerRoots = {
  regex: "^@cdktf/provider-[a-z]+(/lib(/index)?)?$",
  message: "A provider's package root costs 6 s and 1 GB. Import @cdktf/provider-<name>/lib/<resource>.",
};
const cdktfInternals = { regex: "^cdktf/", message: "Use only the public API of CDKTF." };

function restrictImports(files, ...patterns) {
  return { files, rules: { "no-restricted-imports": ["error", { patterns: [providerRoots, ...patterns] }] } };
}

function layerRule([folder, allowed]) {
  const forbidden = Object.keys(layers).filter((other) => other !== folder && !allowed.includes(other));
  return restrictImports([`lib/${folder}/**`], cdktfInternals, {
    regex: `^(\\.\\./)+(${[...forbidden, "index"].join("|")})(/|$)|^\\.\\.$|^cdktf-eks-kit$`,
    message: `lib/${folder} may import only: ${allowed.join(", ") || "itself"}.`,
  });
}

export default typescript.config(
  { ignores: ["dist/", "artifacts/", "**/cdktf.out/"] },
  typescript.configs.recommended,
  {
    plugins: { prettier },
    rules: {
      "prettier/prettier": "error",
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["lib/**"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  { files: ["test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  restrictImports(["examples/**"]),
  Object.entries(layers).map(layerRule),
);
