/** One of lutc's files: a key, ciphertexts or a part. A `File` and Node's `Buffer` will do. */
export type FileData = Uint8Array | ArrayBuffer | Blob;

/** What a built program's `interface` command printed: as a file, as text, or parsed. */
export type Interface = FileData | string | object;

/** A file that this package wrote. It can go straight into a `Blob`, `fetch` or `writeFile`. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** A value to encrypt. A string is a variant's name, a number in full, or text for `[u8; N]`. */
export type Input =
  | boolean
  | number
  | bigint
  | string
  | ArrayLike<Input>
  | { readonly [field: string]: Input };

/** A value for each of the parameters, or for some of them. */
export type Row = { readonly [parameter: string]: Input };

/**
 * A decrypted value. Where a `number` could not hold every value of its type, an integer is a
 * `bigint`, and a fixed-point value its exact decimal string. What parts do not open is null.
 */
export type Value =
  | boolean
  | number
  | bigint
  | string
  | null
  | Value[]
  | { [field: string]: Value };

export interface Keys {
  secretKey: Bytes;
  evalKey: Bytes;
  /** If the program was built with `--public-key`. */
  publicKey?: Bytes;
}

export interface SharedKeys {
  /** One for each holder. */
  shares: Bytes[];
  evalKey: Bytes;
  publicKey: Bytes;
}

export interface CallOptions {
  /** Gets the share of the work that is done, which never falls, and is 1 at the end. */
  onProgress?: (done: number) => void;
  /** Stops the work at once. The call rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface KeyOptions extends CallOptions {
  /** The weakest failure budget to accept, like `"2^-64"`. By default it is 2^-128. */
  failure?: string;
}

export interface SharingOptions extends KeyOptions {
  holders: number;
  /** How many of the holders it takes to decrypt. */
  needed: number;
}

export interface EntryOptions extends CallOptions {
  /** The name of an entry point. */
  entry?: string;
}
