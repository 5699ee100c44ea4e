import { allows, Need } from "../sandbox/aws/iam/evaluate";

// The deploy tests trust this stand-in for IAM, so it is held to the cases in IAM's policy reference.
const need: Need = {
  action: "iam:PassRole",
  resource: "arn:aws:iam::1:role/a/b",
  context: { "iam:PassedToService": "eks.amazonaws.com" },
};
const allowing = (changes: object) => [{ Effect: "Allow", Action: "iam:PassRole", Resource: "*", ...changes }];

test.each<[object, boolean]>([
  [{ Action: ["IAM:pass*"] }, true],
  [{ Action: "iam:Pass" }, false],
  [{ Resource: "arn:aws:iam::1:role/*" }, true],
  [{ Resource: "arn:aws:iam::1:role/a/?" }, true],
  [{ Resource: "arn:aws:iam::1:role/b" }, false],
  [{ Resource: "arn:aws:iam::2:role/*" }, false],
  [{ Resource: "arn:aws:iam::1:role/A/b" }, false],
  [{ Condition: { StringEquals: { "IAM:PassedToService": ["a", "eks.amazonaws.com"] } } }, true],
  [{ Condition: { StringEquals: { "iam:PassedToService": "eks.*" } } }, false],
  [{ Condition: { StringLike: { "iam:PassedToService": "eks.*" }, ArnLike: { "iam:PolicyARN": "*" } } }, false],
  [{ Condition: { ArnLikeIfExists: { "iam:PolicyARN": "none" } } }, true],
])("%j gives %s", (changes, expected) => {
  expect(allows(allowing(changes), need)).toBe(expected);
});

test("a deny wins, and what cannot be judged is an error", () => {
  expect(allows([...allowing({}), ...allowing({ Effect: "Deny" })], need)).toBe(false);
  expect(() => allows(allowing({ NotAction: "a" }), need)).toThrow("cannot be judged");
  expect(() => allows(allowing({ Condition: { DateLessThan: { a: "b" } } }), need)).toThrow("cannot be judged");
});
