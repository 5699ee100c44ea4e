import { spend } from "../template/budget";
import { ArgumentError } from "../template/error";

// Go describes a format by how it would show one date: Monday, January 2, 2006, 15:04:05, in the zone -0700.

const ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|__2|_2(?!006)|0[1-6]|15|[1-5]|PM|pm|[-Z]07(?::00:00|0000|:?00)?|[.,](?:0+|9+)(?!\d))/;
const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** @param offset is in minutes east of UTC */
export function formatDate(layout: string, seconds: number, offset: number, isUtc: boolean): string {
  const date = new Date((seconds + offset * 60) * 1000);
  if (Number.isNaN(date.getTime())) throw new ArgumentError("got a date that is out of range. Give it in seconds.");
  const [year, month, hour] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCHours()];
  const dayOfYear = (date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000 + 1;
  const numbers = [
    month + 1,
    date.getUTCDate(),
    hour % 12 || 12,
    date.getUTCMinutes(),
    date.getUTCSeconds(),
    year % 100,
  ];
  const padded = (number: number, { length }: string, filler = "0"): string => String(number).padStart(length, filler);

  const show = (element: string): string => {
    if (/^[0_]?[1-6]$/.test(element))
      return padded(numbers[Number(element.at(-1)) - 1], element, element[0] === "_" ? " " : "0");
    if (/^(002|__2)$/.test(element)) return padded(dayOfYear, element, element[0] === "_" ? " " : "0");
    if (/^(2006|15)$/.test(element)) return padded(element === "15" ? hour : year, element);
    if (/^(Jan|Mon)/.test(element)) {
      return (element[0] === "J" ? MONTHS[month] : WEEKDAYS[date.getUTCDay()]).slice(
        0,
        element.length === 3 ? 3 : undefined,
      );
    }
    if (/^pm$/i.test(element)) return hour >= 12 ? element : { PM: "AM", pm: "am" }[element]!;
    if (/^[.,]/.test(element)) return element[1] === "0" ? element : "";
    if (element === "MST" && !isUtc)
      throw new ArgumentError('knows no zone\'s short name but UTC. Use "-0700" for "MST".');
    if (element === "MST" || (element[0] === "Z" && offset === 0)) return element === "MST" ? "UTC" : "Z";
    const parts = [Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60, 0];
    return (offset < 0 ? "-" : "+") + element.slice(1).replace(/\d\d/g, (digits) => padded(parts.shift()!, digits));
  };
  spend(20 + 4 * layout.length);
  return layout
    .split(ELEMENT)
    .map((part, index) => (index % 2 === 1 ? show(part) : part))
    .join("");
}

/** It reads only what `formatDate` would write. sprig would take anything else for the year 1, which nobody means. */
export function parseDate(layout: string, text: string): [seconds: number, offset: number] {
  // Month, day, hour, minute, second and year, as the layout numbers them.
  const numbers = [1, 1, 0, 0, 0, 0];
  let offset = 0;
  let rest = text;
  let afternoon: boolean | undefined;
  const take = (pattern: RegExp): string => {
    const [taken] = pattern.exec(rest) ?? [""];
    rest = rest.slice(taken.length);
    return taken;
  };

  spend(20 + 4 * layout.length);
  for (const [index, part] of layout.split(ELEMENT).entries()) {
    if (index % 2 === 0) rest = rest.slice(part.length);
    else if (part === "2006") numbers[5] = Number(take(/^\d{4}/));
    else if (part === "06") numbers[5] = ((Number(take(/^\d\d/)) + 31) % 100) + 1969;
    else if (/^([0_]?[1-5]|15)$/.test(part))
      numbers[part === "15" ? 2 : Number(part.at(-1)) - 1] = Number(take(/^ ?\d\d?/));
    else if (/^pm$/i.test(part)) afternoon = /p/i.test(take(/^[ap]m/i));
    else if (/^[-Z]/.test(part)) {
      const [, sign, hours = 0, minutes = 0] = /^(.?)(\d\d)?:?(\d\d)?/.exec(take(/^(Z|[-+][\d:]+)/))!;
      offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
    } else {
      const word = take(/^([A-Z][a-z]+|UTC|[.,]\d+)/);
      if (part.startsWith("Jan")) numbers[0] = MONTHS.findIndex((name) => name.startsWith(word)) + 1;
    }
  }

  const [month, day, hour, minute, second, year] = numbers;
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  const seconds =
    date.setUTCHours(afternoon === undefined ? hour : (hour % 12) + (afternoon ? 12 : 0), minute - offset, second) /
    1000;
  if (formatDate(layout, seconds, offset, offset === 0) !== text) {
    throw new ArgumentError(
      'got a date that does not fit its layout. Write both alike, as "2006-01-02" and "2024-12-31".',
    );
  }
  return [seconds, offset];
}
