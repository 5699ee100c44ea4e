import { spend } from "../template/budget";
import { trimmedAround } from "../template/lexer";
import { Statement } from "../template/parser";

/** How far to look for a neighbouring line, in characters. */
const REACH = 4000;
const WRITES_NOTHING = /^\s*(?:#|\{\{-?\s*(?:(?:if|else|end|range|with)\b|\/\*|\$\w+\s*:?=)|$)/;
const INDENTED_BY = /(?:\||\{\{-?)\s*(n?)indent\s+(\d{1,3})\b[^|]*\}\}\s*$/;
const OPENING = /^(?:-(?=\s|$)|[\w./-]+:(?=\s|$))/;

/**
 * YAML that takes the place of a statement that failed. It holds `placeholder` wherever the statement might
 * have set a value. So the problem lands in the release that the statement belongs to, and spoils no other.
 *
 * @param written the output so far
 * @returns undefined when the statement's reach cannot be told
 */
export function standIn(statement: Statement, placeholder: string, written: () => string): string | undefined {
  const { source, start, end } = statement;
  const code = source.slice(start, end);
  const before = lineBefore(statement);
  const following = source.slice(end, end + REACH).split("\n");
  const [trimmedBefore, trimmedAfter] = trimmedAround(statement);
  spend((code.length + REACH) / 16);

  /** A placeholder that is a list item or a key, if the lines around it are. */
  const ownLine = (indentation: number): string => {
    const neighbours = [written().slice(-REACH).split("\n").reverse(), following.slice(1)].map((lines) =>
      lines.find((line) => !WRITES_NOTHING.test(line) && line.search(/\S/) <= indentation),
    );
    const sibling = neighbours.find((line) => line?.search(/[^\s-]|-(?! )/) === indentation);
    const isItem = neighbours.some((line) => line?.search(/\S/) === indentation && /^\s*-(?:\s|$)/.test(line));
    return `\n${" ".repeat(indentation)}${isItem ? `- ${placeholder}` : sibling ? `${placeholder}:` : placeholder}`;
  };

  const isBlock = "body" in statement || (statement.kind === "invalid" && statement.isBlock);
  const [, ...lines] = code.split("\n");
  if (!isBlock || lines.length === 0) {
    const [, breaksLine, spaces] = INDENTED_BY.exec(code.slice(-200)) ?? [];
    const isAlone = following[0].trim() === "" && (breaksLine || before.trim() === "");
    const indentation = spaces === undefined ? before.length : Number(spaces);
    return (isAlone ? ownLine(indentation) : trimmedBefore + placeholder) + trimmedAfter;
  }

  const content = lines.filter((line) => !WRITES_NOTHING.test(line));
  const depths = content.map((line) =>
    Number((/^\s*\{\{/.test(line) ? INDENTED_BY.exec(line.slice(-200))?.[2] : undefined) ?? line.search(/\S/)),
  );
  if (before.trim() !== "" || content.length === 0 || depths.some((depth) => depth < depths[0])) return undefined;

  const openings = new Set(
    content.filter((_, index) => depths[index] === depths[0]).map((line) => OPENING.exec(line.trim())?.[0]),
  );
  const indentation = " ".repeat(depths[0]);
  if (!openings.has(undefined))
    return [...openings].map((opening) => `\n${indentation}${opening} ${placeholder}`).join("") + trimmedAfter;
  return (
    (openings.size === 1
      ? ownLine(depths[0])
      : `\n${indentation}${openings.has("-") ? `- ${placeholder}` : `${placeholder}:`}`) + trimmedAfter
  );
}

/** What its line has before a statement. */
export function lineBefore({ source, start }: Statement): string {
  const near = source.slice(Math.max(0, start - REACH), start);
  return near.slice(near.lastIndexOf("\n") + 1);
}
