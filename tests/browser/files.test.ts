// Files cross both ways between Chromium and lutc-client.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { build, lutcClient, openPage, parseLines, run, save } from "./support.js";

const { page, close } = await openPage();
after(close);

const table = "fn main(t: [i4; 8], i: u3) -> i4 { t[i] }";
const tableRows = [
  { t: [-8, 7, 0, 1, 2, 3, -4, 5], i: 6 },
  { t: [1, -1, 2, -2, 3, -3, 4, -4], i: 0 },
];
const forms = [
  { form: "lwe", isPublic: false },
  { form: "glwe-packed", isPublic: false },
  { form: "ggsw", isPublic: false },
  { form: "ggsw-packed", isPublic: false },
  { form: "ggsw-levels", isPublic: false },
  { form: "lwe", isPublic: true },
  { form: "glwe-packed", isPublic: true },
];

for (const { form, isPublic } of forms) {
  test(`${form}, under the ${isPublic ? "public" : "secret"} key`, async () => {
    const [source, rows, results] = form.startsWith("glwe")
      ? [table, tableRows, [-4, 1]]
      : [
          "fn main(a: i5, b: i5) -> i5 { if a < b { b } else { a } }",
          [
            { a: -16, b: -3 },
            { a: 15, b: 2 },
          ],
          [-3, 15],
        ];
    const options = form === "lwe" ? ["--avoid=input-ggsw-levels"] : [`--use=input-${form}`];
    const program = await build("p", source, ...options, ...(isPublic ? ["--public-key"] : []));
    assert.equal(JSON.parse(program).entries[0].parameters[0].form ?? "lwe", form);
    await save("rows.json", JSON.stringify(rows));

    const makeKeys = {
      browser: () =>
        page.evaluate(async () => {
          const keys = await client.keygen(await download("p.json"));
          await upload("secret.key", keys.secretKey);
          await upload("eval.key", keys.evalKey);
          await upload("public.key", keys.publicKey ?? new Uint8Array());
        }),
      native: () =>
        lutcClient(
          ...["keygen", "--interface=p.json", "--secret-key=secret.key", "--eval-key=eval.key"],
          ...["--force", ...(isPublic ? ["--public-key=public.key"] : [])],
        ),
    };
    const key = isPublic ? "public" : "secret";
    const decryptNatively = async (file: string) =>
      parseLines(await lutcClient("decrypt", "--secret-key=secret.key", file));
    const decryptInPage = (file: string) =>
      page.evaluate(async (file) => {
        const [program, key] = [await download("p.json"), await download("secret.key")];
        return client.decrypt(program, key, await download(file), { entry: "main" });
      }, file);
    const evaluate = () => run("./p", ["eval", "--eval-key=eval.key", "in.ct", "-o", "out.ct"]);

    await makeKeys.browser();
    const words = ["--interface=p.json", `--${key}-key=${key}.key`, "--input=rows.json"];
    await lutcClient("encrypt", ...words, "-o", "in.ct");
    assert.deepEqual(await decryptInPage("in.ct"), rows);
    await evaluate();
    assert.deepEqual(await decryptInPage("out.ct"), results);

    await makeKeys.native();
    await page.evaluate(
      async ({ program, key, rows }) =>
        upload("in.ct", await client.encrypt(program, await download(`${key}.key`), rows)),
      { program, key, rows },
    );
    assert.deepEqual(await decryptNatively("in.ct"), rows);
    await evaluate();
    assert.deepEqual(await decryptNatively("out.ct"), results);
  });
}

test("work leaves the page's thread free, and reports its progress", async () => {
  const program = await build("p", "fn main(a: u8, b: u8) -> u9 { a + b }");
  const reports = await page.evaluate(async (program) => {
    // Only a call in the page's own thread would meet this.
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = () => Promise.reject<never>(new Error("on the page's thread"));
    const reports: number[][] = [];
    const watch = () => {
      const own: number[] = [];
      reports.push(own);
      return { onProgress: (done: number) => own.push(done) };
    };
    const { secretKey } = await client.keygen(program, watch());
    const inputs = await client.encrypt(
      program,
      secretKey,
      Array(50).fill({ a: 1, b: 2 }),
      watch(),
    );
    await client.decrypt(program, secretKey, inputs, watch());
    WebAssembly.instantiate = instantiate;
    return reports;
  }, program);
  assert.equal(reports.length, 3);
  for (const shares of reports) {
    const steps = shares.map((done, i) => done - (shares[i - 1] ?? 0));
    assert(
      steps.every((step) => step > 0 && step < 0.1),
      String(shares),
    );
    assert.equal(shares.at(-1), 1);
  }
});

test("Web Crypto is the only source of randomness", async () => {
  const program = await build("p", "fn main(a: u2) -> u3 { a + 1 }", "--public-key");
  const makeFiles = () =>
    page.evaluate(async (program) => {
      const { secretKey, publicKey = secretKey } = await client.keygen(program);
      const inputs = await client.encrypt(program, publicKey, { a: 1 });
      return [secretKey, publicKey, inputs].map(String);
    }, program);
  const first = await makeFiles();
  assert((await makeFiles()).every((file, i) => file !== first[i]));

  await page.route("**/worker.js", async (route) => {
    const script = await (await route.fetch()).text();
    const body = `let count = 0; crypto.getRandomValues = (view) => view.fill(++count);\n${script}`;
    await route.fulfill({ body, contentType: "text/javascript" });
  });
  assert.deepEqual(await makeFiles(), await makeFiles());
  await page.unrouteAll();
});
