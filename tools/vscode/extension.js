// Starts `lutc lsp` for .lut files, and again when the setting that names it changes.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const command = vscode.workspace.getConfiguration("lutc").get("path");
  client = new LanguageClient(
    "lutc",
    { command, args: ["lsp"] },
    { documentSelector: [{ scheme: "file", language: "lut" }] },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      "lutc did not start. Install it, or give its place in the setting 'lutc.path'.",
    );
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function activate(context) {
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (!change.affectsConfiguration("lutc.path")) return;
      await deactivate();
      await start();
    }),
  );
  await start();
}

module.exports = { activate, deactivate };
