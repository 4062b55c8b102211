// What each function of the package does in its worker. JavaScript may pass anything, so each
// argument is checked.
import { LutcError } from "./errors.js";
import type { Native, Pointer } from "./native.js";
import type { Bytes, Keys, SharedKeys, Value } from "./types.js";
import { formatRows, type Layout, type Named, parseRows } from "./values.js";

interface Description {
  keys: { public_key?: boolean };
  entries: { signature: { name: string; parameters: Named[] } }[];
}

const oneThread = 1;

async function bytesOf(data: unknown): Promise<Uint8Array | undefined> {
  if (ArrayBuffer.isView(data)) {
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  }
  const buffer = data instanceof Blob ? await data.arrayBuffer() : data;
  return buffer instanceof ArrayBuffer ? new Uint8Array(buffer) : undefined;
}

async function fileOf(name: string, data: unknown): Promise<Uint8Array> {
  const bytes = await bytesOf(data);
  if (!bytes) {
    throw new LutcError("usage", `'${name}' must be a Uint8Array, an ArrayBuffer or a Blob`);
  }
  return bytes;
}

function textOf(name: string, option: unknown): string | undefined {
  if (option !== undefined && typeof option !== "string") {
    throw new LutcError("usage", `'${name}' must be a string`);
  }
  return option;
}

function countOf(name: string, option: unknown): number {
  if (typeof option !== "number" || option !== (option | 0)) {
    throw new LutcError("usage", `'${name}' must be a small whole number`);
  }
  return option;
}

/** By the kind in its preamble; see docs/formats.md. */
function isPublicKey(file: Uint8Array): boolean {
  return String.fromCharCode(...file.subarray(8, 12)) === "PKEY";
}

export class Operations {
  readonly #native: Native;

  constructor(native: Native) {
    this.#native = native;
  }

  async keygen(program: unknown, failure: unknown): Promise<Keys> {
    const native = this.#native;
    const agreed = await this.#interface(program);
    const out = native.words([0n]);
    const accepted = textOf("failure", failure);
    const evalKey = native.make("keygen_accepting", agreed, accepted, oneThread, out);
    const secret = native.wordAt(out);
    const keys: Keys = {
      secretKey: this.#save("secret_key", secret, 0),
      evalKey: this.#save("eval_key", evalKey),
    };
    if (this.#describe(agreed).keys.public_key) {
      keys.publicKey = this.#save("public_key", native.make("public_key_create", secret));
    }
    return keys;
  }

  async keygenShared(
    program: unknown,
    holders: unknown,
    needed: unknown,
    failure: unknown,
  ): Promise<SharedKeys> {
    const native = this.#native;
    const count = countOf("holders", holders);
    const counts = [count, countOf("needed", needed)];
    const agreed = await this.#interface(program);
    // C refuses a count far below this before it writes anything.
    const shares = native.words(Array(Math.min(Math.max(count, 0), 1000)).fill(0n));
    const out = native.words([0n]);
    const accepted = textOf("failure", failure);
    const key = native.make("keygen_shared", agreed, ...counts, accepted, oneThread, shares, out);
    return {
      shares: Array.from({ length: count }, (_, i) =>
        this.#save("key_share", native.wordAt(shares, i), 0),
      ),
      evalKey: this.#save("eval_key", native.wordAt(out)),
      publicKey: this.#save("public_key", key),
    };
  }

  async makeEvalKey(program: unknown, secretKey: unknown, failure: unknown): Promise<Bytes> {
    const secret = await this.#secretKey(await this.#interface(program), secretKey);
    const accepted = textOf("failure", failure);
    const evalKey = this.#native.make("eval_key_create", secret, accepted, oneThread);
    return this.#save("eval_key", evalKey);
  }

  async encrypt(program: unknown, key: unknown, rows: unknown, entry: unknown): Promise<Bytes> {
    const native = this.#native;
    const agreed = await this.#interface(program);
    const file = await fileOf("key", key);
    const [load, encrypt] = isPublicKey(file)
      ? ["public_key_load", "encrypt_public"]
      : ["secret_key_load", "encrypt"];
    const handle = native.make(load, agreed, native.write("key", file));
    const name = textOf("entry", entry);
    const text =
      typeof rows === "string" ? rows : formatRows(rows, this.#parameterNames(agreed, name));
    return native.read((path) =>
      native.call(encrypt, handle, name, native.words([text, 0n, 0n]), path),
    );
  }

  async decrypt(
    program: unknown,
    secretKey: unknown,
    ciphertexts: unknown,
    entry: unknown,
  ): Promise<Value[]> {
    const agreed = await this.#interface(program);
    const secret = await this.#secretKey(agreed, secretKey);
    const path = await this.#file("ciphertexts", ciphertexts);
    if (entry !== undefined) {
      this.#native.call("check_entry", agreed, textOf("entry", entry), path);
    }
    return this.#rows(this.#native.make("decrypt", secret, path), path);
  }

  async decryptPart(share: unknown, results: unknown): Promise<Bytes> {
    const handle = this.#native.make("key_share_load", await this.#file("share", share));
    const input = await this.#file("results", results);
    return this.#native.read((path) => this.#native.call("decrypt_part", handle, input, path));
  }

  async combine(results: unknown, parts: unknown): Promise<Value[]> {
    if (!Array.isArray(parts)) {
      throw new LutcError("usage", "'parts' must be an array");
    }
    const path = await this.#file("results", results);
    const paths = await Promise.all(
      Array.from(parts, (part, i) => this.#file(`parts[${i}]`, part)),
    );
    const list = this.#native.words(paths);
    return this.#rows(this.#native.make("combine", path, list, BigInt(paths.length)), path);
  }

  async #file(name: string, data: unknown): Promise<string> {
    return this.#native.write(name, await fileOf(name, data));
  }

  #save(kind: string, handle: Pointer, ...force: number[]): Bytes {
    return this.#native.read((path) => this.#native.call(`${kind}_save`, handle, path, ...force));
  }

  async #interface(program: unknown): Promise<Pointer> {
    if (typeof program !== "string" && !(program instanceof Object)) {
      throw new LutcError("usage", "the interface must be a file, its text, or its parsed JSON");
    }
    const content =
      typeof program === "string" ? program : ((await bytesOf(program)) ?? JSON.stringify(program));
    return this.#native.make("interface_load", this.#native.write("interface", content));
  }

  async #secretKey(agreed: Pointer, file: unknown): Promise<Pointer> {
    return this.#native.make("secret_key_load", agreed, await this.#file("secretKey", file));
  }

  #describe(agreed: Pointer): Description {
    return JSON.parse(this.#native.textAt(this.#native.invoke("interface_json", agreed)));
  }

  /** Nothing if there is no such entry point, which C then reports. */
  #parameterNames(agreed: Pointer, entry: string | undefined): string[] | undefined {
    const all = this.#describe(agreed).entries.map(({ signature }) => signature);
    const wanted = entry ?? (all.length === 1 ? all[0]?.name : "main");
    return all.find(({ name }) => name === wanted)?.parameters.map(({ name }) => name);
  }

  #rows(text: Pointer, path: string): Value[] {
    const native = this.#native;
    const file: { layout: Layout } = JSON.parse(native.textAt(native.make("describe", path)));
    return parseRows(native.textAt(text), file.layout);
  }
}
