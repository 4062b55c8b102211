// What both pages do: talk to the server, show the status, and run their forms.

/**
 * @typedef {object} Status
 * @property {number} reserve
 * @property {string[]} bidders
 * @property {boolean} isClosed
 * @property {number} parts
 * @property {number} needed
 * @property {{ winner: number, price: number } | null} outcome
 */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) {
    throw new Error(`the page has no ${selector}`);
  }
  return element;
}

/**
 * Rejects with the server's message if it refuses.
 * @param {string} path
 * @param {BodyInit} [body] makes it a POST
 * @returns {Promise<Blob>}
 */
export async function ask(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body }).catch(() =>
    Promise.reject(new Error("the server does not answer")),
  );
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.blob();
}

/** @param {number} done */
export function onProgress(done) {
  const bar = find("progress", HTMLProgressElement);
  bar.value = done;
  bar.hidden = done === 1;
}

/** @type {Map<HTMLFieldSetElement, (status: Status) => boolean>} */
const conditions = new Map();
let isBusy = false;

/**
 * @param {string} selector
 * @param {(status: Status) => boolean} isOpen when the form can be used
 * @param {() => Promise<string>} act gives what to tell the user
 */
export function handleForm(selector, isOpen, act) {
  const form = find(selector, HTMLFormElement);
  const fields = find(`${selector} fieldset`, HTMLFieldSetElement);
  const message = find("#message", HTMLElement);
  conditions.set(fields, isOpen);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    fields.disabled = isBusy = true;
    message.className = "";
    message.textContent = "Working…";
    try {
      message.textContent = await act();
      form.reset();
    } catch (error) {
      message.className = "error";
      message.textContent = `That failed: ${error instanceof Error ? error.message : error}`;
    }
    onProgress(1);
    isBusy = false;
    await refresh();
  });
}

/**
 * @param {Status} status
 * @returns {string}
 */
function describe({ reserve, bidders, isClosed, parts, needed, outcome }) {
  if (!isClosed) {
    return `The bidding is open. A bid must be above ${reserve} to win.`;
  }
  if (!outcome) {
    return `The bidding is closed. Parts so far: ${parts}. It takes ${needed} that fit.`;
  }
  const { winner, price } = outcome;
  return winner === 0
    ? `No bid was above ${reserve}.`
    : `Bid ${winner} wins, and pays ${price}: ${bidders[winner - 1]}`;
}

/** Names reach the page only as `textContent`, so none is ever taken for markup. */
async function refresh() {
  const stage = find("#stage", HTMLElement);
  const list = find("#bidders", HTMLOListElement);
  try {
    /** @type {Status} */
    const status = JSON.parse(await (await ask("/status")).text());
    stage.textContent = describe(status);
    for (const name of status.bidders.slice(list.children.length)) {
      list.appendChild(document.createElement("li")).textContent = name;
    }
    for (const [fields, isOpen] of conditions) {
      fields.disabled = isBusy || !isOpen(status);
    }
  } catch {
    stage.textContent = "The server does not answer.";
  }
}

export async function keepShowingStatus() {
  await refresh();
  setTimeout(keepShowingStatus, 2000);
}
