// Times the keys of add32 and 1,000 rows: in Chromium, and by lutc-client on one thread, in turns.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build, lutcClient, openPage, root, save } from "./support.js";

const runs = 5;
const program = await build(
  "add32",
  await readFile(join(root, "examples/suite/add32.lut"), "utf8"),
);
const rows = Array.from({ length: 1000 }, (_, i) => ({ a: i * 4_000_001, b: 2 ** 32 - 1 - i }));
await save("rows.json", JSON.stringify(rows));
const common = ["--interface=add32.json", "--secret-key=secret.key", "--threads=1", "--force"];

async function timeCommand(...words: string[]): Promise<number> {
  const start = performance.now();
  await lutcClient(...words, ...common);
  return performance.now() - start;
}

/** A new browser each time, so that it includes compiling the module, as on a first visit. */
async function timeBrowser(): Promise<number[]> {
  const { page, close } = await openPage();
  const times = await page.evaluate(
    async ({ program, rows }) => {
      const start = performance.now();
      const { secretKey } = await client.keygen(program);
      const middle = performance.now();
      await client.encrypt(program, secretKey, rows);
      return [middle - start, performance.now() - middle];
    },
    { program, rows },
  );
  await close();
  return times;
}

const table: number[][] = [];
for (let i = 0; i < runs; ++i) {
  const keys = await timeCommand("keygen", "--eval-key=eval.key");
  const encrypting = await timeCommand("encrypt", "--input=rows.json", "-o", "inputs.ct");
  table.push([keys, encrypting, ...(await timeBrowser())]);
}
const median = (column: number) =>
  table.map((times) => times[column] ?? Number.NaN).sort((a, b) => a - b)[runs >> 1] ?? Number.NaN;
for (const [column, job] of ["keys", "1,000 rows"].entries()) {
  const [native, browser] = [median(column), median(column + 2)];
  console.log(
    `${job}: lutc-client ${native.toFixed(0)} ms, Chromium ${browser.toFixed(0)} ms,`,
    `${(browser / native).toFixed(1)} times as long (medians of ${runs})`,
  );
}
