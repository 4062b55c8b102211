// Shares and parts cross both ways between Chromium and lutc-client.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { combine, decryptPart, keygenShared } from "lutc";
import { build, load, lutcClient, openPage, run } from "./support.js";

const { page, close } = await openPage();
after(close);

const source = "fn main(a: i3, b: lasting u2) -> (i4, lasting u2) { (a + 1, b) }";
const program = await build("p", source, "--shared-key");
await page.evaluate(async (program) => {
  const keys = await client.keygenShared(program, { holders: 3, needed: 2 });
  await Promise.all(keys.shares.map((share, i) => upload(`key.${i + 1}`, share)));
  await upload("eval.key", keys.evalKey);
  const rows = [-4, 3].map((a) => ({ a, b: 1 }));
  await upload("in.ct", await client.encrypt(program, keys.publicKey, rows));
}, program);
await run("./p", ["eval", "--eval-key=eval.key", "in.ct", "-o", "out.ct"]);
await lutcClient("decrypt", "--secret-key=key.1", "out.ct", "-o", "part.1");

test("either side combines a part from each", async () => {
  const rows = await page.evaluate(async () => {
    const results = await download("out.ct");
    const part = await client.decryptPart(await download("key.3"), results);
    await upload("part.3", part);
    return client.combine(results, [await download("part.1"), part]);
  });
  assert.deepEqual(rows, [
    [-3, null],
    [4, null],
  ]);
  assert.equal(
    await lutcClient("combine", "out.ct", "part.3", "part.1"),
    "[-3, null]\n[4, null]\n",
  );
});

test("a holder's part is the same wherever it is made", async () => {
  const part = await decryptPart(await load("key.1"), await load("out.ct"));
  assert.equal(Buffer.compare(part, await load("part.1")), 0);
});

test("it refuses inputs, too few parts, and too many holders", async () => {
  const [results, part] = [await load("out.ct"), await load("part.1")];
  await assert.rejects(decryptPart(await load("key.1"), await load("in.ct")), /inputs/);
  await assert.rejects(combine(results, [part]), /too few/);
  await assert.rejects(combine(results, [part, part]), /parts\[0\] and parts\[1\]/);
  await assert.rejects(keygenShared(program, { holders: 1e6, needed: 2 }), /holders/);
  await assert.rejects(keygenShared(program, { holders: 2.5, needed: 2 }), /whole number/);
});
