import fc from "fast-check";

const { constantFrom, oneof, tuple } = fc;
type Text = fc.Arbitrary<string>;

/** A template literal whose holes are generated. */
const form = (code: TemplateStringsArray, ...holes: Text[]): Text =>
  tuple(...holes).map((values) => String.raw({ raw: code }, ...values));

const literal = fc
  .array(constantFrom("a", "B", "c1", " ", "-", "_", ".", "/", ": ", "\n", '"', "'", "é", "#", "10", "}}"), {
    maxLength: 5,
  })
  .map((pieces) => JSON.stringify(pieces.join("")));
const small = fc.integer({ min: 0, max: 6 }).map(String);
const recursive = (...choices: Text[]): Text =>
  oneof({ maxDepth: 4, depthIdentifier: "expression", depthSize: "large" }, ...choices);

/** Expressions by type, so that most templates render. */
const { string, int, bool, list, dict, any } = fc.letrec<Record<string, string>>((tie) => {
  const [text, number, flag, items, map, value] = ["string", "int", "bool", "list", "dict", "any"].map((name) =>
    tie(name),
  );
  return {
    string: recursive(
      oneof(literal, constantFrom("$.word", "$.blank", "$.map.inner.y", "$s")),
      form`(${constantFrom("upper", "lower", "title", "trim", "b64enc", "snakecase", "kebabcase", "camelcase", "base", "dir")} ${text})`,
      form`(${value} | ${constantFrom("toString", "quote", "squote", "toJson", "toPrettyJson", "toYaml", "kindOf", "typeOf")})`,
      form`(${constantFrom("trimPrefix", "trimSuffix", "trimAll", "default", "cat")} ${text} ${text})`,
      form`(${text} | ${constantFrom("indent", "nindent", "repeat", "wrap")} ${small})`,
      form`(replace ${literal} ${text} ${text})`,
      form`(printf ${constantFrom('"%v-%v"', '"%s:%d"', '"%q%5v"')} ${value} ${value})`,
      form`(print ${value} ${value} ${value})`,
      form`(join ${literal} ${items})`,
      form`(include "greet" ${value})`,
    ),
    int: recursive(
      oneof(small, constantFrom("$.count", "$.zero", "$.long", "-4", "0x1F", "'a'")),
      form`(${constantFrom("add", "sub", "mul", "max", "min")} ${value} ${number})`,
      form`(len ${oneof(text, items, map)})`,
      form`(int ${value})`,
    ),
    bool: recursive(
      constantFrom("true", "false", "$.yes"),
      form`(${constantFrom("eq", "ne", "lt", "ge")} ${oneof(form`${number} ${number}`, form`${text} ${text}`)})`,
      form`(${constantFrom("not", "empty")} ${value})`,
      form`(${constantFrom("contains", "hasPrefix")} ${literal} ${text})`,
      form`(has ${value} ${items})`,
      form`(hasKey ${map} ${text})`,
    ),
    list: recursive(
      constantFrom("$.words", "$.mixed", "$.nothing", "$.people"),
      form`(list ${value} ${value})`,
      form`(${constantFrom("rest", "initial", "reverse", "uniq", "compact", "toStrings")} ${items})`,
      form`(${constantFrom("append", "prepend", "without")} ${items} ${value})`,
      form`(concat ${items} ${items})`,
      form`(splitList ${literal} ${text})`,
      form`(keys ${map} | sortAlpha)`,
      form`(until ${small})`,
    ),
    dict: recursive(
      constantFrom("$.map", "$.bare", "$.map.inner"),
      form`(dict ${literal} ${value} "a" ${value})`,
      form`(set (deepCopy ${map}) ${literal} ${value})`,
      form`(${constantFrom("merge", "mergeOverwrite")} (deepCopy ${map}) (deepCopy ${map}))`,
      form`(${constantFrom("pick", "omit")} ${map} "a")`,
    ),
    any: recursive(
      constantFrom("$.none", "$.ratio", "$.million", "$v", "1.0"),
      text,
      number,
      flag,
      items,
      map,
      form`(${constantFrom("and", "or", "default", "coalesce")} ${value} ${value})`,
      form`(ternary ${value} ${value} ${flag})`,
      form`(index ${map} "a")`,
    ),
  };
});

const action = (code: Text | string): Text =>
  form`${constantFrom("{{", "{{ ", "{{- ", "{{\n")}${typeof code === "string" ? fc.constant(code) : code}${constantFrom("}}", " }}", " -}}")}`;

const { body } = fc.letrec<Record<string, string>>((tie) => {
  const inner = tie("body");
  const ending = oneof(action("end"), form`${action("else")}${inner}${action("end")}`);
  const jump = oneof(
    fc.constant(""),
    form`${action(form`if ${bool}`)}${action(constantFrom("break", "continue"))}${action("end")}`,
  );
  return {
    body: fc.array(tie("statement"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("")),
    statement: oneof(
      { maxDepth: 3, depthIdentifier: "block", depthSize: "large" },
      oneof(
        constantFrom("x", " \n ", "é\t", "{{/* note */}}", "{{- /* }} */ -}}"),
        action(any),
        action(string),
        action(int),
      ),
      action(
        oneof(
          form`$v ${constantFrom("=", ":=")} ${any}`,
          form`$s ${constantFrom("=", ":=")} ${string}`,
          form`template "greet" ${any}`,
        ),
      ),
      form`${action(form`if ${any}`)}${inner}${ending}`,
      form`${action(form`if ${bool}`)}${inner}${action(form`else if $v := ${any}`)}${inner}${ending}`,
      form`${action(form`with ${any}`)}{{ . }}${inner}${action(form`else with ${any}`)}{{ . }}${ending}`,
      form`${action(form`range ${constantFrom("", "$v := ", "$k, $v := ", "$v = ")}${oneof(list, dict)}`)}{{ . }}${jump}${inner}${ending}`,
    ),
  };
});

export function generateTemplates(seed: number, count: number): string[] {
  return fc.sample(form`{{ $v := 1 }}{{ $s := "s" }}${body}{{ $v }}{{ $s }}`, { seed, numRuns: count });
}
