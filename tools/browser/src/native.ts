// Calls the C API of runtime/capi/runtime.h. Nothing is freed, since a worker ends with its call.
import create, { type Client, type Pointer } from "./client.js";
import { type ErrorKind, LutcError } from "./errors.js";
import type { Bytes } from "./types.js";

export type { Pointer };

/** A `number` is an `int`, and nothing is a null pointer. */
type Argument = Pointer | number | string | undefined;

const kindsByStatus: Record<number, ErrorKind> = { 1: "data", 2: "usage", 3: "memory" };
const wordBytes = 8;

export class Native {
  private constructor(private readonly client: Client) {}

  static start(code: WebAssembly.Module, onProgress: (share: number) => void): Promise<Native> {
    return new Promise((resolve, reject) => {
      create({
        instantiateWasm: (imports, use) => {
          WebAssembly.instantiate(code, imports).then(use).catch(reject);
        },
        onProgress,
      }).then((client) => resolve(new Native(client)), reject);
    });
  }

  /** Puts a file where C can read it, and gives its path, which is what messages call it. */
  write(name: string, content: Uint8Array | string): string {
    this.client.FS.writeFile(name, content, { canOwn: true });
    return name;
  }

  /** The file that `save` writes to the path that it is given. */
  read(save: (path: string) => void): Bytes {
    const path = "output";
    save(path);
    const bytes = this.client.FS.readFile(path);
    this.client.FS.unlink(path);
    return bytes;
  }

  /** An array, or a struct, of pointers and sizes. */
  words(values: (Pointer | string)[]): Pointer {
    const start = this.allocated(this.client._malloc(wordBytes * (values.length + 1)));
    values.forEach((value, i) => {
      this.client.setValue(Number(start) + wordBytes * i, BigInt(this.toC(value)), "i64");
    });
    return start;
  }

  wordAt(start: Pointer, index = 0): Pointer {
    return this.client.getValue(Number(start) + wordBytes * index, "i64");
  }

  textAt(start: Pointer | number): string {
    return this.client.UTF8ToString(Number(start));
  }

  /** Calls `lutc_NAME`, and gives what it returns. */
  invoke(name: string, ...values: Argument[]): Pointer | number {
    const exported = this.client[`_lutc_${name}`];
    if (!exported) {
      throw new LutcError("internal", `the module has no function lutc_${name}`);
    }
    return exported(...values.map((value) => this.toC(value)));
  }

  /** The same for a function that returns a status. */
  call(name: string, ...values: Argument[]): void {
    const status = Number(this.invoke(name, ...values));
    if (status !== 0) {
      const message = this.textAt(this.invoke("last_error"));
      throw new LutcError(kindsByStatus[status] ?? "internal", message);
    }
  }

  /** The same for one whose last parameter receives a pointer, which this gives. */
  make(name: string, ...values: Argument[]): Pointer {
    const out = this.words([0n]);
    this.call(name, ...values, out);
    return this.wordAt(out);
  }

  private toC(value: Argument): Pointer | number {
    if (typeof value !== "string") {
      return value ?? 0n;
    }
    // C would stop there, and drop the rest without a word.
    if (value.includes("\0")) {
      throw new LutcError("data", "a text holds a zero character");
    }
    return this.allocated(this.client.stringToNewUTF8(value));
  }

  private allocated(address: number): Pointer {
    if (address === 0) {
      throw new LutcError("memory", "out of memory");
    }
    return BigInt(address);
  }
}
