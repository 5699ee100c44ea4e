import { plan, web } from "./project";
import { RUNAWAY_TEMPLATES } from "./runaway-templates";

// `npm run bench -- templates` measures the time and the memory of these.
test.each(RUNAWAY_TEMPLATES)("refuses %s", (_, template, message) => {
  expect(() => plan({ "helmfile.yaml": web("values: [v.gotmpl]"), "v.gotmpl": `a:\n${template}` })).toThrow(message);
});

test("each file has the whole budget", () => {
  const files = {
    "helmfile.yaml": web("values: [v.gotmpl, v.gotmpl, v.gotmpl]"),
    "v.gotmpl": "a: {{ len (until 1000000) }}",
  };

  expect(plan(files).stages[0][0].values).toEqual({ a: 1_000_000 });
});
