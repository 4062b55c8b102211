// The script of a worker, which answers one request.
import { LutcError } from "./errors.js";
import { Native } from "./native.js";
import { Operations } from "./operations.js";
import { serve } from "./platform.js";

/** The files of a result, which are handed over and not copied. */
function buffersOf(result: unknown): ArrayBuffer[] {
  if (result instanceof Uint8Array) {
    return [result.buffer as ArrayBuffer];
  }
  return result instanceof Object ? Object.values(result).flatMap(buffersOf) : [];
}

function asLutcError(error: unknown): LutcError {
  if (error instanceof LutcError) {
    return error;
  }
  return error instanceof RangeError && /alloc|memory/i.test(error.message)
    ? new LutcError("memory", "out of memory")
    : new LutcError("internal", String(error));
}

serve(async ({ code, name, values }, send) => {
  let reported = 0;
  // Only the caller says 1, once it has the result.
  const report = (share: number) => {
    const done = Math.min(Math.floor(100 * share), 99) / 100;
    if (done > reported) {
      reported = done;
      send({ type: "progress", done });
    }
  };
  try {
    const operations = new Operations(await Native.start(code, report));
    const result: unknown = await Reflect.apply(operations[name], operations, values);
    send({ type: "result", result }, buffersOf(result));
  } catch (error) {
    const { kind, message } = asLutcError(error);
    send({ type: "error", kind, message });
  }
});
