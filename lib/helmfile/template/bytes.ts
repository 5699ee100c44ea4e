// A Go string is a row of bytes, which `len`, `trunc` and `b64dec` show. So inside a template, a string has
// one character for each byte. These functions convert at the edges.

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function toText(bytes: string): string {
  return toBuffer(bytes).toString();
}

export function toBuffer(bytes: string): Buffer {
  return Buffer.from(bytes, "latin1");
}
