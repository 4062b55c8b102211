// All that differs between browsers and Node. Node's modules are not imported, so that a bundler
// does not look for them; and each URL is written as bundlers expect, so that they bring its file.
import type { Reply, Request } from "./messages.js";

const isNode = typeof process !== "undefined" && typeof process.getBuiltinModule === "function";
const threads = isNode ? process.getBuiltinModule("node:worker_threads") : undefined;

export async function compileCode(): Promise<WebAssembly.Module> {
  const url = new URL("./client.wasm", import.meta.url);
  if (isNode) {
    return WebAssembly.compile(await process.getBuiltinModule("node:fs/promises").readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`${url} gave the status ${response.status}`);
  }
  // Streaming would fail on a server that does not know the type of a .wasm file.
  return WebAssembly.compile(await response.arrayBuffer());
}

export interface Helper {
  postMessage(request: Request): void;
  terminate(): unknown;
}

export function startWorker(
  onReply: (reply: Reply) => void,
  onCrash: (message: string) => void,
): Helper {
  if (threads) {
    // Some of the process's own flags, such as --input-type, would stop a worker.
    return new threads.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] })
      .on("message", onReply)
      .on("error", (error) => onCrash(error.message));
  }
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = (event) => onReply(event.data);
  worker.onerror = (event) => onCrash(event.message ?? "its script could not be loaded");
  worker.onmessageerror = () => onCrash("its reply could not be read");
  return worker;
}

export type Send = (reply: Reply, transfer?: ArrayBuffer[]) => void;

/** For the worker's side. */
export function serve(answer: (request: Request, send: Send) => void): void {
  const port = threads?.parentPort;
  if (port) {
    port.once("message", (request) => answer(request, port.postMessage.bind(port)));
  } else {
    self.onmessage = (event) =>
      answer(event.data, (reply, transfer = []) => self.postMessage(reply, { transfer }));
  }
}
