// Go's YAML readers, which kubectl, Helm and helmfile use, keep these parts of YAML 1.1.

export const TRUE_WORDS = /^(?:[Yy]|[Yy]es|YES|[Tt]rue|TRUE|[Oo]n|ON)$/;
export const FALSE_WORDS = /^(?:[Nn]|[Nn]o|NO|[Ff]alse|FALSE|[Oo]ff|OFF)$/;

export const GO_INTEGER = /^[-+]?(?:\d[\d_]*|0[bB][01_]+|0[oO][0-7_]+|0[xX][\da-fA-F_]+)$/;

/** The value of text that matches `GO_INTEGER`. A leading zero means octal, as in `defaultMode: 0644`. */
export function goInteger(text: string): number {
  const digits = text.replace(/[-+_]/g, "");
  return (text.startsWith("-") ? -1 : 1) * (/^0[0-7]+$/.test(digits) ? parseInt(digits, 8) : Number(digits));
}

/** As indentation or after a key, where text pasted from a web page has it. YAML takes it for a letter. */
export const NO_BREAK_SPACE = /^[ -]*(?:[\w./-]+:)?\u00A0/m;
