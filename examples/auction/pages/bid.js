import { encrypt } from "/lutc/index.js";
import { ask, find, handleForm, keepShowingStatus, onProgress } from "./common.js";

handleForm(
  "#bid",
  (status) => !status.isClosed,
  async () => {
    const name = find("#name", HTMLInputElement).value;
    const amount = find("#amount", HTMLInputElement).valueAsNumber;
    const [program, key] = await Promise.all([ask("/interface.json"), ask("/public.key")]);
    const bid = await encrypt(program, key, { amount }, { onProgress });
    await ask(`/bids?${new URLSearchParams({ name })}`, bid);
    return "Your bid is in.";
  },
);

keepShowingStatus();
