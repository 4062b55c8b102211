// The client of a lutc program. Each call runs in a worker of its own, which ends with it.
import { call } from "./calls.js";
import type {
  Bytes,
  CallOptions,
  EntryOptions,
  FileData,
  Interface,
  KeyOptions,
  Keys,
  Row,
  SharedKeys,
  SharingOptions,
  Value,
} from "./types.js";

export { type ErrorKind, LutcError } from "./errors.js";
export type * from "./types.js";

/** New keys. Keep the secret one, and give the evaluation key to the server. */
export function keygen(program: Interface, options?: KeyOptions): Promise<Keys> {
  return call("keygen", [program, options?.failure], options);
}

/** New keys for a program that was built with `--shared-key`, with no whole secret among them. */
export function keygenShared(program: Interface, options: SharingOptions): Promise<SharedKeys> {
  return call(
    "keygenShared",
    [program, options?.holders, options?.needed, options?.failure],
    options,
  );
}

/** Another evaluation key for a secret key, as an extended interface needs. */
export function makeEvalKey(
  program: Interface,
  secretKey: FileData,
  options?: KeyOptions,
): Promise<Bytes> {
  return call("makeEvalKey", [program, secretKey, options?.failure], options);
}

/**
 * Encrypts one row or many, under a secret or a public key. A string is a file of rows: JSON, JSON
 * Lines or CSV. The entry point is by default `main`, or else the only one.
 */
export function encrypt(
  program: Interface,
  key: FileData,
  rows: Row | readonly Row[] | string,
  options?: EntryOptions,
): Promise<Bytes> {
  return call("encrypt", [program, key, rows, options?.entry], options);
}

/**
 * A value for each row of results, or an object for each row of inputs. With `entry`, it refuses a
 * file whose type or encoding is not that entry point's.
 */
export function decrypt(
  program: Interface,
  secretKey: FileData,
  ciphertexts: FileData,
  options?: EntryOptions,
): Promise<Value[]> {
  return call("decrypt", [program, secretKey, ciphertexts, options?.entry], options);
}

/** One holder's part of the decryption of final results. */
export function decryptPart(
  share: FileData,
  results: FileData,
  options?: CallOptions,
): Promise<Bytes> {
  return call("decryptPart", [share, results], options);
}

/** A value for each row of results, from the parts of enough holders. */
export function combine(
  results: FileData,
  parts: readonly FileData[],
  options?: CallOptions,
): Promise<Value[]> {
  return call("combine", [results, parts], options);
}
