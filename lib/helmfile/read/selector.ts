import { YamlNode } from "../yaml/node";

interface Term {
  readonly label: string;
  readonly value: string;
  readonly negated: boolean;
}

/** Terms that must all hold, as in `tier=web,name!=legacy`. */
export type Selector = readonly Term[];

export function parseSelectors(selectors: readonly YamlNode[]): Selector[] {
  return selectors.map((selector) =>
    selector
      .text()
      .split(",")
      .map((term) => {
        const [, label, operator, value] = /^\s*([\w./+-]+)\s*(!?=)\s*([\w./+-]+)\s*$/.exec(term) ?? [];
        if (!operator) {
          throw selector.problem(
            `the selector "${selector.text()}" is malformed. Write label=value or label!=value, with commas between several.`,
          );
        }
        return { label, value, negated: operator === "!=" };
      }),
  );
}

/** Whether any selector matches. No selectors match everything. */
export function matches(selectors: readonly Selector[], labelValue: (label: string) => string | undefined): boolean {
  const holds = ({ label, value, negated }: Term): boolean => (labelValue(label) === value) !== negated;
  return selectors.length === 0 || selectors.some((selector) => selector.every(holds));
}

/** Whether no release could match both lists, in which case helmfile does not open an included file. */
export function selectorsConflict(left: readonly Selector[], right: readonly Selector[]): boolean {
  const contradict = (a: Term, b: Term): boolean =>
    !a.negated && !b.negated && a.label === b.label && a.value !== b.value;
  const conflict = (a: Selector, b: Selector): boolean => a.some((term) => b.some((other) => contradict(term, other)));
  return left.length > 0 && right.length > 0 && left.every((a) => right.every((b) => conflict(a, b)));
}
