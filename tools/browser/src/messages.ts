// What a call and its worker say to each other.
import type { ErrorKind } from "./errors.js";
import type { Operations } from "./operations.js";

export type Name = keyof Operations;

export interface Request {
  code: WebAssembly.Module;
  name: Name;
  values: unknown[];
}

export type Reply =
  | { type: "progress"; done: number }
  | { type: "result"; result: unknown }
  | { type: "error"; kind: ErrorKind; message: string };
