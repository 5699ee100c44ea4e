export * from "./options";
export * from "./remote-run-check";
