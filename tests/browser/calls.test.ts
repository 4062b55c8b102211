// Values, errors and cancelling, in Node.
import assert from "node:assert/strict";
import { test } from "node:test";
import { decrypt, type ErrorKind, encrypt, keygen, makeEvalKey, type Row } from "lutc";
import { build, load, lutcClient, run, save } from "./support.js";

const program = await build(
  "p",
  `enum Work { Office, Shift }
   struct Pay { work: Work, cents: i70 }
   fn main(pay: Pay, wide: [u128; 2], rate: fix<4, 4>, fine: fix<8, 60>, on: (bool, u53)) -> Pay {
       pay
   }
   pub fn word(text: [u8; 3], plus: public u2) -> (u9, bool) { (text[2] + plus, text[0] == 0xC3) }`,
);
const keys = await keygen(program);
const { secretKey } = keys;
await save("secret.key", secretKey);

const row = {
  pay: { work: "Shift", cents: -(2n ** 69n) },
  wide: [2n ** 128n - 1n, 0n],
  rate: -7.9375,
  fine: "-100.000000000000000000867361737988403547205962240695953369140625",
  on: [true, Number.MAX_SAFE_INTEGER],
};

function refuses(call: Promise<unknown>, kind: ErrorKind, message: RegExp): Promise<void> {
  return assert.rejects(call, { name: "LutcError", kind, message });
}

async function roundTrip(rows: Row | Row[] | string) {
  return decrypt(program, secretKey, await encrypt(program, secretKey, rows));
}

test("every kind of value keeps all its digits", async () => {
  const inputs = await encrypt(program, secretKey, row);
  assert.deepEqual(await decrypt(program, secretKey, inputs), [row]);
  assert.equal(
    await lutcClient("decrypt", "--secret-key=secret.key", await save("in.ct", inputs)),
    `{"pay": {"work": "Shift", "cents": ${row.pay.cents}}, "wide": [${row.wide[0]}, 0], ` +
      `"rate": -7.9375, "fine": ${row.fine}, "on": [true, 9007199254740991]}\n`,
  );
  await save("eval.key", keys.evalKey);
  await run("./p", ["eval", "--eval-key=eval.key", "in.ct", "-o", "out.ct"]);
  assert.deepEqual(await decrypt(program, secretKey, await load("out.ct")), [row.pay]);
});

test("another entry point, with another evaluation key", async () => {
  await save("eval.key", await makeEvalKey(program, secretKey));
  const rows = [{ text: "é!" }, { text: new Uint8Array([1, 2, 255]) }];
  await save("in.ct", await encrypt(program, secretKey, rows, { entry: "word" }));
  await run("./p", "eval --eval-key=eval.key --entry=word in.ct plus=3 -o out.ct".split(" "));
  const results = await load("out.ct");
  assert.deepEqual(await decrypt(program, secretKey, results, { entry: "word" }), [
    [36, true],
    [258, false],
  ]);
  await refuses(decrypt(program, secretKey, results, { entry: "main" }), "data", /'main'/);
});

test("text is read as lutc-client reads it", async () => {
  const text =
    "\uFEFFWide[0];wide[1];Rate;fine\r\n0xFF_ff;0b101;-0,03125;1e-3\r\n007;1e20;−1,09375;-2,5\r\n";
  const words = ["--interface=p.json", "--secret-key=secret.key", "-o", "in.ct"];
  await lutcClient("encrypt", ...words, "--input", await save("rows.csv", text));
  const rows = await roundTrip(text);
  assert.deepEqual(rows, await decrypt(program, secretKey, await load("in.ct")));
  assert.deepEqual(rows[1], { wide: [7n, 10n ** 20n], rate: -1.0625, fine: "-2.5" });
});

test("an interface may be parsed, or in any of Unicode's encodings", async () => {
  // The spaces put the text across the blocks in which it is read.
  const marked = `\uFEFF${" ".repeat(15_000)}${program}`;
  const utf16 = () => Buffer.from(marked, "utf16le");
  const utf32 = () => Buffer.from(Uint32Array.from(marked, (c) => c.charCodeAt(0)).buffer);
  const inputs = await encrypt(program, secretKey, { rate: 0.5 });
  const encoded = [new Blob([marked]), utf16(), utf16().swap16(), utf32().buffer, utf32().swap32()];
  for (const form of [JSON.parse(program), ...encoded]) {
    assert.deepEqual(await decrypt(form, secretKey, inputs), [{ rate: 0.5 }]);
  }
});

test("a bad row names its place", async () => {
  const bad = (rows: unknown) => encrypt(program, secretKey, rows as Row);
  await refuses(bad([{ rate: 1 }, { rate: 8 }]), "data", /row 2: 'rate' is '8', outside the range/);
  await refuses(bad({ wide: [1, 2 ** 60] }), "data", /row 1: 'wide\[1\]' .* give a bigint/);
  await refuses(bad({ wide: [1, 0.5] }), "data", /'wide\[1\]' must be an integer/);
  await refuses(bad({ rate: Number.NaN }), "data", /'rate' is NaN/);
  await refuses(bad({ rate: undefined }), "data", /'rate' has no value/);
  await refuses(bad({ rate: 1, fien: 2 }), "data", /'fien' is not among the parameters pay, wide/);
  await refuses(bad({ pay: { work: "Féld", cents: 1 } }), "data", /'Féld'/);
  await refuses(bad("rate\n1\0\n2\n"), "data", /zero character/);
  await refuses(bad([]), "data", /no rows/);
  await refuses(bad([1]), "usage", /row 1 must be an object/);
  await refuses(bad({ rate: new Date(0) }), "usage", /'rate' is not a bool/);
  await refuses(bad({ rate: Promise.resolve(1) }), "usage", /not awaited/);
});

test("a bad file or argument is named", async () => {
  const inputs = await encrypt(program, secretKey, { rate: 1 });
  const flipped = inputs.map((byte, i) => (i === inputs.length - 100 ? ~byte : byte));
  const other = (await keygen(program)).secretKey;
  await refuses(decrypt(program, secretKey, flipped), "data", /ciphertexts is damaged/);
  await refuses(decrypt(program, secretKey, inputs.subarray(0, 200)), "data", /truncated/);
  await refuses(decrypt(program, other, inputs), "data", /wrong key/);
  await refuses(decrypt(program, inputs, secretKey), "data", /secretKey is a ciphertext file/);
  await refuses(keygen(program.replace('"rate"', '"late"')), "data", /checksum fails/);
  await refuses(keygen("<html>"), "data", /not a lutc interface/);
  await refuses(keygen(undefined as never), "usage", /the interface must be/);
  await refuses(decrypt(program, "secret.key" as never, inputs), "usage", /'secretKey' must be/);
  await refuses(encrypt(program, secretKey, row, { entry: "no" }), "usage", /has main, word/);
});

test("a weak failure budget must be accepted", async () => {
  const weak = await build("weak", "fn main(a: u2) -> u3 { a + 1 }", "--failure=2^-40");
  await refuses(keygen(weak), "data", /set 'failure' to 2\^-40/);
  const { secretKey, publicKey } = await keygen(weak, { failure: "2^-40" });
  assert.match(await lutcClient("inspect", await save("weak.key", secretKey)), /secret key/);
  assert.equal(publicKey, undefined);
});

test("a signal, or a fault in onProgress, stops a call", async () => {
  const rows = Array(1000).fill(row);
  const reason = new Error("enough");
  const controller = new AbortController();
  const { signal } = controller;
  let reports = 0;
  const onProgress = () => {
    ++reports;
    controller.abort(reason);
  };
  await assert.rejects(encrypt(program, secretKey, rows, { signal, onProgress }), reason);
  await assert.rejects(keygen(program, { signal }), reason);
  const fail = () => assert.fail(reason);
  await assert.rejects(encrypt(program, secretKey, rows, { onProgress: fail }), reason);
  assert.equal(reports, 1);
});

test("arguments are copied at once, and calls may overlap", async () => {
  const key = secretKey.slice();
  const calls = [1, 2].map((rate) => encrypt(program, key, { rate }));
  key.fill(0);
  const rows = await Promise.all(calls.map(async (c) => decrypt(program, secretKey, await c)));
  assert.deepEqual(rows, [[{ rate: 1 }], [{ rate: 2 }]]);
});
