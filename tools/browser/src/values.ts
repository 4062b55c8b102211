// Between JavaScript's values and the text of rows, with no number rounded on the way.
import { LutcError } from "./errors.js";
import type { Value } from "./types.js";

/** A type, as interfaces and the headers of ciphertexts describe it. */
export type Shape =
  | { kind: "bool" | "enum" }
  | { kind: "number"; lo: string; hi: string; fraction_bits: number }
  | { kind: "array"; element: Shape }
  | { kind: "tuple"; members: Shape[] }
  | { kind: "struct"; fields: Named[] };

export interface Named {
  name: string;
  shape: Shape;
}

export interface Layout {
  result: boolean;
  columns: Named[];
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** `place` is like `row 2: 'x`, for a message. */
function formatValue(value: unknown, place: string): string {
  if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    const remedy = Number.isFinite(value) ? ", which may have lost digits; give a bigint" : "";
    throw new LutcError("data", `${place}' is ${value}${remedy}`);
  }
  if (["boolean", "number", "bigint"].includes(typeof value)) {
    return String(value);
  }
  if (typeof value === "string" || value == null) {
    return JSON.stringify(value ?? null);
  }
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) {
    const items = Array.from(value as unknown[], (item, i) => formatValue(item, `${place}[${i}]`));
    return `[${items}]`;
  }
  if (!isRecord(value)) {
    throw new LutcError("usage", `${place}' is not a bool, number, string, array or plain object`);
  }
  return formatFields(value, `${place}.`);
}

function formatFields(record: Record<string, unknown>, prefix: string): string {
  const fields = Object.entries(record).map(
    ([name, field]) => `${JSON.stringify(name)}:${formatValue(field, prefix + name)}`,
  );
  return `{${fields}}`;
}

/** JSON Lines. A misspelt name is refused here, since the reader of rows would pass over it. */
export function formatRows(rows: unknown, parameters: string[] | undefined): string {
  const list: unknown[] = Array.isArray(rows) ? rows : [rows];
  if (list.length === 0) {
    throw new LutcError("data", "there are no rows");
  }
  const lines = Array.from(list, (row, i) => {
    if (!isRecord(row)) {
      throw new LutcError("usage", `row ${i + 1} must be an object, with a value for each name`);
    }
    const unknown = parameters && Object.keys(row).find((name) => !parameters.includes(name));
    if (unknown !== undefined) {
      const known = parameters?.join(", ");
      throw new LutcError(
        "data",
        `row ${i + 1}: '${unknown}' is not among the parameters ${known}`,
      );
    }
    return formatFields(row, `row ${i + 1}: '`);
  });
  return lines.join("\n");
}

function shapeOfRow({ result, columns }: Layout): Shape {
  const [first, second] = columns;
  if (!result || !first) {
    return { kind: "struct", fields: columns };
  }
  if (!second) {
    return first.shape;
  }
  // The columns of a struct have names like `Date.year`, and those of a tuple have none.
  const fields = columns.map(({ name, shape }) => ({ name: name.replace(/^.*\./, ""), shape }));
  return first.name
    ? { kind: "struct", fields }
    : { kind: "tuple", members: columns.map(({ shape }) => shape) };
}

/** Gives what turns parsed JSON, whose numbers are still strings, into a value of the type. */
function readerOf(shape: Shape): (json: unknown) => Value {
  const read = readerOfPresent(shape) as (json: unknown) => Value;
  return (json) => (json === null ? null : read(json));
}

function readerOfPresent(shape: Shape): (json: never) => Value {
  switch (shape.kind) {
    case "bool":
    case "enum":
      return (json) => json;
    case "number": {
      const limit = BigInt(Number.MAX_SAFE_INTEGER);
      if (-limit <= BigInt(shape.lo) && BigInt(shape.hi) <= limit) {
        return Number;
      }
      return shape.fraction_bits === 0 ? BigInt : String;
    }
    case "array": {
      const read = readerOf(shape.element);
      return (json: unknown[]) => json.map(read);
    }
    case "tuple": {
      const readers = shape.members.map(readerOf);
      return (json: unknown[]) => readers.map((read, i) => read(json[i]));
    }
    case "struct": {
      const readers = shape.fields.map((field) => [field.name, readerOf(field.shape)] as const);
      return (json: Record<string, unknown>) =>
        Object.fromEntries(readers.map(([name, read]) => [name, read(json[name])]));
    }
  }
}

/** From the lines that the client prints for a file with this layout. */
export function parseRows(text: string, layout: Layout): Value[] {
  const read = readerOf(shapeOfRow(layout));
  const quoted = text.replace(/"[^"]*"|-?[\d.]+/g, (token) =>
    token.startsWith('"') ? token : `"${token}"`,
  );
  return quoted
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => read(JSON.parse(line)));
}
