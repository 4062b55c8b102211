// The module that Emscripten writes beside client.wasm.

/** An address. C sees 64 bits of it. */
export type Pointer = bigint;

export interface Client {
  [name: `_lutc_${string}`]: (...values: (Pointer | number)[]) => Pointer | number;
  _malloc(bytes: number): number;
  FS: {
    writeFile(path: string, data: Uint8Array | string, options: { canOwn: true }): void;
    readFile(path: string): Uint8Array<ArrayBuffer>;
    unlink(path: string): void;
  };
  getValue(address: number, type: "i64"): bigint;
  setValue(address: number, value: bigint, type: "i64"): void;
  stringToNewUTF8(text: string): number;
  UTF8ToString(address: number): string;
}

export default function create(options: {
  instantiateWasm(
    imports: WebAssembly.Imports,
    use: (instance: WebAssembly.Instance) => void,
  ): void;
  onProgress(share: number): void;
}): Promise<Client>;
