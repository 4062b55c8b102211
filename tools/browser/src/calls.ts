// Runs an operation in a new worker. WebAssembly never gives memory back, and a busy worker hears no
// message; so ending the worker is what frees a large key, and what stops a call.
import { LutcError } from "./errors.js";
import type { Name, Reply } from "./messages.js";
import type { Operations } from "./operations.js";
import { compileCode, type Helper, startWorker } from "./platform.js";
import type { CallOptions } from "./types.js";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiled once, so that later calls start with what the engine has optimised. */
function sharedCode(): Promise<WebAssembly.Module> {
  compiled ??= compileCode().catch((error: Error) => {
    compiled = undefined;
    throw new LutcError("internal", `cannot load lutc's WebAssembly: ${error.message}`);
  });
  return compiled;
}

export async function call<N extends Name>(
  name: N,
  values: Parameters<Operations[N]>,
  options: CallOptions | undefined,
): Promise<Awaited<ReturnType<Operations[N]>>> {
  const { onProgress, signal } = options ?? {};
  signal?.throwIfAborted();
  let worker: Helper | undefined;
  let isOver = false;
  let stop = () => {};
  try {
    const result = await new Promise((resolve, reject) => {
      const hear = (reply: Reply) => {
        if (reply.type === "result") {
          resolve(reply.result);
        } else if (reply.type === "error") {
          reject(new LutcError(reply.kind, reply.message));
        } else if (!isOver) {
          try {
            onProgress?.(reply.done);
          } catch (error) {
            reject(error);
          }
        }
      };
      stop = () => reject(signal?.reason);
      signal?.addEventListener("abort", stop);
      const helper = startWorker(hear, (message) =>
        reject(new LutcError("internal", `lutc's worker failed: ${message}`)),
      );
      worker = helper;
      // The copy is taken now, so the caller may change or wipe its own as soon as this returns.
      const copies = copyOf(values);
      sharedCode()
        .then((code) => helper.postMessage({ code, name, values: copies }))
        .catch(reject);
    });
    onProgress?.(1);
    return result as Awaited<ReturnType<Operations[N]>>;
  } finally {
    isOver = true;
    signal?.removeEventListener("abort", stop);
    worker?.terminate();
  }
}

function copyOf(values: unknown[]): unknown[] {
  try {
    return structuredClone(values);
  } catch (error) {
    const cause = (error as Error).message;
    throw new LutcError("usage", `an argument is not plain data, or was not awaited: ${cause}`);
  }
}
