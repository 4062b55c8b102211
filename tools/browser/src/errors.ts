/**
 * - `data`: a value out of range, a wrong key or interface, or a damaged file.
 * - `usage`: an argument of the wrong type, an unknown entry point, or options that contradict.
 * - `memory`: the keys or the rows do not fit.
 * - `internal`: anything else, such as a worker that could not be loaded.
 */
export type ErrorKind = "data" | "usage" | "memory" | "internal";

/** What every call of this package rejects with, unless its `signal` stopped it. */
export class LutcError extends Error {
  override readonly name = "LutcError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}
