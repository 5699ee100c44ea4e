const shared = {
  testEnvironment: "node",
  roots: ["<rootDir>/test"],
  // Without `lazy`, each test file would load every provider binding that the library can use.
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" }, module: { type: "commonjs", lazy: true } }] },
  prettierPath: null,
  moduleNameMapper: {
    "^cdktf-eks-kit$": "<rootDir>/lib/index.ts",
    "^whatwg-encoding$": "<rootDir>/test/promises/whatwg-encoding.ts",
    "^\\./(.*/)?stack-trace$": "<rootDir>/test/no-stack-trace.ts",
  },
};

module.exports = {
  // A deploy test runs Terraform many times. Jest reads this only here, not in a project.
  testTimeout: 600_000,
  globalSetup: "./test/temporary-folder.js",
  testSequencer: "./test/sequencer.js",
  projects: [
    { ...shared, displayName: "unit", testMatch: ["**/*.test.ts"], testPathIgnorePatterns: ["<rootDir>/test/deploy/"] },
    { ...shared, displayName: "deploy", testMatch: ["<rootDir>/test/deploy/**/*.test.ts"] },
  ],
};
