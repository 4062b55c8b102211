import { decryptPart } from "/lutc/index.js";
import { ask, find, handleForm, keepShowingStatus, onProgress } from "./common.js";

handleForm(
  "#close",
  (status) => !status.isClosed,
  async () => {
    await ask("/close", "");
    return "You closed the bidding.";
  },
);

handleForm(
  "#part",
  (status) => status.isClosed && !status.outcome,
  async () => {
    const share = find("#share", HTMLInputElement).files?.[0] ?? new Blob();
    await ask("/parts", await decryptPart(share, await ask("/result"), { onProgress }));
    return "Your part is in.";
  },
);

keepShowingStatus();
