// What the tests share: lutc's own commands, a scratch folder, and Chromium.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type * as lutc from "lutc";
import { type Browser, chromium, type Page } from "playwright-core";

/** This file is compiled into build/browser/tests. */
export const packageFolder = fileURLToPath(new URL("..", import.meta.url));
export const root = join(packageFolder, "../..");
export const compiler = process.env.LUTC ?? join(root, "build/bin/lutc");

export const scratch = mkdtempSync(join(tmpdir(), "lutc-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export async function run(program: string, words: string[], cwd = scratch): Promise<string> {
  return (await promisify(execFile)(program, words, { cwd, maxBuffer: 1 << 28 })).stdout;
}

/** Writes a file into the scratch folder, and gives its name. */
export async function save(name: string, content: Uint8Array | string): Promise<string> {
  await writeFile(join(scratch, name), content);
  return name;
}

export function load(name: string): Promise<Uint8Array> {
  return readFile(join(scratch, name));
}

export function lutcClient(...words: string[]): Promise<string> {
  return run(join(dirname(compiler), "lutc-client"), words);
}

/** Builds the executable NAME, and gives its interface, which is also in NAME.json. */
export async function build(name: string, source: string, ...options: string[]): Promise<string> {
  await run(compiler, ["build", await save(`${name}.lut`, source), "-o", name, ...options]);
  const text = await run(`./${name}`, ["interface"]);
  await save(`${name}.json`, text);
  return text;
}

export function parseLines(text: string): unknown[] {
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function launchChromium(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((each) => join(each, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "put chromium on the PATH, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

// These exist in a page from `openPage`.
declare global {
  var client: typeof lutc;
  var download: (name: string) => Promise<Blob>;
  var upload: (name: string, bytes: lutc.Bytes) => Promise<unknown>;
}

/** An empty page that has imported the package. Its /files/NAME are those of the scratch folder. */
export async function openPage(): Promise<{ page: Page; close(): Promise<void> }> {
  const server = createServer(async ({ url = "/", method }, response) => {
    if (url === "/") {
      response.setHeader("Content-Type", "text/html").end("<!doctype html><title>Test</title>");
      return;
    }
    const path = join(url.startsWith("/files/") ? scratch : `${packageFolder}/dist`, basename(url));
    if (method === "PUT") {
      await writeFile(path, response.req);
      response.end();
    } else if (existsSync(path)) {
      response.setHeader("Content-Type", "text/javascript").end(await readFile(path));
    } else {
      response.writeHead(404).end();
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  const browser = await launchChromium();
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  await page.evaluate(async (url) => {
    globalThis.client = await import(url);
    globalThis.download = async (name) => (await fetch(`/files/${name}`)).blob();
    // Playwright would copy any other kind of body, slowly.
    globalThis.upload = (name, bytes) =>
      fetch(`/files/${name}`, { method: "PUT", body: new Blob([bytes]) });
  }, "/lutc/index.js");
  return { page, close: () => browser.close().finally(() => server.close()) };
}
