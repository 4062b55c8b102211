// examples/auction, from the first bid to the outcome. Each test goes on from the one before.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { encrypt } from "lutc";
import { compiler, launchChromium, load, packageFolder, root, save, scratch } from "./support.js";

const folder = join(scratch, "auction");
let server: ChildProcess;

/** Gives the server's address. */
async function start(port: string): Promise<string> {
  const script = join(root, "examples/auction/start.py");
  const options = ["--port", port, "--reserve", "100", "--client", join(packageFolder, "dist")];
  const started = spawn(join(root, "build/venv/bin/python"), ["-B", script, folder, ...options], {
    // What a killed server leaves behind goes with the scratch folder.
    env: { ...process.env, LUTC: compiler, PYTHONPATH: `${root}/tools/python`, TMPDIR: scratch },
    stdio: ["ignore", "pipe", "inherit"],
  });
  server = started;
  for await (const line of createInterface(started.stdout)) {
    const url = line.match(/http:\/\/[\d.:]+/);
    if (url) {
      return url[0];
    }
  }
  throw new Error("the server ended");
}

const url = await start("0");
after(() => server.kill());
const browser = await launchChromium();
after(() => browser.close());
const page = await browser.newPage();
page.setDefaultTimeout(300_000);

/** Gives what the page then says. */
async function press(button: string): Promise<string | null> {
  await page.getByRole("button", { name: button }).click();
  return page.getByRole("status").filter({ hasNotText: "Working" }).textContent();
}

async function bid(name: string, amount: number): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Amount").fill(String(amount));
  assert.equal(await press("Encrypt and bid"), "Your bid is in.");
}

async function sendPart(file: string): Promise<string | null> {
  await page.getByLabel("Your file").setInputFiles(file);
  return press("Send my part");
}

/** Gives the status and the text of the reply. */
async function post(path: string, body: Uint8Array | string, headers = {}): Promise<string> {
  const [response] = await once(
    request(url + path, { method: "POST", headers }).end(body),
    "response",
  );
  return `${response.statusCode} ${Buffer.concat(await response.toArray())}`;
}

async function encryptAmounts(...amounts: number[]): Promise<Uint8Array> {
  const rows = amounts.map((amount) => ({ amount }));
  const program = await load("auction/server/interface.json");
  return encrypt(program, await load("auction/server/public.key"), rows);
}

const markup = "<img src=x onerror=alert(1)> & é?";

test("bids are made on the page, and a name stays text", async () => {
  await page.goto(url);
  await bid("Ada", 1200);
  await bid(markup, 65_535);
  await page.getByRole("listitem").nth(1).waitFor();
  assert.deepEqual(await page.getByRole("listitem").allTextContents(), ["Ada", markup]);
  assert.equal(await page.locator("img").count(), 0);
});

test("a bad request is refused, and is no bid", async () => {
  const good = await encryptAmounts(60_000);
  const asEve = (body: Uint8Array | string, headers = {}) => post("/bids?name=Eve", body, headers);
  assert.match(await asEve("a bid"), /^400 a file is not a lutc file/);
  assert.match(await asEve(good.subarray(0, 5000)), /^400 a file is truncated/);
  assert.match(await asEve(await encryptAmounts(1, 2)), /^400 a bid is one row/);
  assert.match(await asEve("", { "Content-Length": 1e9 }), /^413 .* the limit is/);
  assert.match(await asEve(good, { Origin: "http://localhost:1" }), /^403/);
  assert.match(await asEve(good, { Host: "elsewhere.invalid" }), /^403/);
  assert.match(await post("/bids?name=%20", good), /^400 a name is/);
  assert.match(await post("/parts", good), /^400 the bidding is still open/);
  assert.match(await (await fetch(`${url}/result`)).text(), /still open/);
  assert.equal((await fetch(`${url}/eval.key`)).status, 404);
  assert.deepEqual((await (await fetch(`${url}/status`)).json()).bidders, ["Ada", markup]);
});

test("the bids outlive a server that is killed", async () => {
  server.kill("SIGKILL");
  await once(server, "exit");
  await start(new URL(url).port);
  await bid("Grace", 40_000);
  await bid("Alan", 7);
});

test("two holders reveal the winner and the second price", async () => {
  const holders = join(folder, "holders");
  assert.deepEqual(await readdir(holders), ["key.1", "key.2", "key.3"]);
  await page.goto(`${url}/holder`);
  assert.equal(await press("Close the bidding"), "You closed the bidding.");
  assert.match(await post("/bids?name=Late", await encryptAmounts(1)), /^400 .* is closed/);
  assert.match(await post("/parts", await encryptAmounts(1)), /^400 wrong kind of file/);

  const wrong = join(scratch, await save("notes.txt", "not a key"));
  assert.match((await sendPart(wrong)) ?? "", /share is not a lutc file/);
  assert.equal(await sendPart(join(holders, "key.3")), "Your part is in.");
  assert.match((await sendPart(join(holders, "key.3"))) ?? "", /here already/);
  assert.equal((await (await fetch(`${url}/status`)).json()).outcome, null);
  assert.equal(await sendPart(join(holders, "key.1")), "Your part is in.");

  await page.goto(url);
  const outcome = await page.locator("#stage", { hasText: /./ }).textContent();
  assert.equal(outcome, `Bid 2 wins, and pays 40000: ${markup}`);
});
