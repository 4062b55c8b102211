// The tarball, as a user gets it.
import assert from "node:assert/strict";
import { readFile, stat } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { before, test } from "node:test";
import { compiler, packageFolder, run, save, scratch } from "./support.js";

let tarball = "";

before(async () => {
  const words = ["pack", "--silent", "--pack-destination", scratch];
  tarball = join(scratch, (await run("npm", words, packageFolder)).trim());
  await save("package.json", "{}");
  await run("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball]);
});

test("it is under 2 MB", async () => {
  assert((await stat(tarball)).size < 2_000_000);
});

test("it runs the example in its README", async () => {
  const readme = await readFile(join(scratch, "node_modules/lutc/README.md"), "utf8");
  const block = (language: string) => readme.split(`\`\`\`${language}\n`)[1]?.split("```")[0] ?? "";
  process.env.PATH = dirname(compiler) + delimiter + process.env.PATH;
  await run("bash", ["-ec", block("sh")]);
  assert.equal(await run("node", [await save("example.mjs", block("js"))]), block("text"));
});

test("its types need nothing else, and refuse a wrong call", async () => {
  const source = `
    import { encrypt, keygen } from "lutc";
    const { secretKey } = await keygen("{}");
    await fetch("/", { method: "POST", body: await encrypt("{}", secretKey, { a: [1n] }) });
    // @ts-expect-error
    await encrypt("{}", "secret.key", { a: 1 });`;
  const tsc = join(packageFolder, "node_modules/.bin/tsc");
  const words = ["--noEmit", "--strict", "--module", "nodenext", await save("use.mts", source)];
  assert.equal(await run(tsc, words), "");
});
