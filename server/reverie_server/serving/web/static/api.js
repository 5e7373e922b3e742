// Calling the service.

// Not relative to the document, whose address may hold a password, which fetch refuses.
const address = (path) => new URL(path, location.origin + location.pathname);

const UNREACHABLE = {
  code: "UNAVAILABLE",
  message: "The Reverie server does not answer. Is it still running?",
};

/** Resolve to the response, or reject with the .proto's Error. */
export function call(method, request = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  return fetched(`api/${method}`, { method: "POST", headers, body: JSON.stringify(request), signal });
}

export const settings = () => fetched("settings.json");

async function fetched(path, options) {
  let response, text;
  try {
    response = await fetch(address(path), options);
    text = await response.text();
  } catch {
    throw UNREACHABLE;
  }
  if (response.ok) return JSON.parse(text);
  throw response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : { message: text };
}

let era = 0;

/** Make every question go to the server again, when it is next asked. */
export function forgetAnswers() {
  era += 1;
}

/** The answer to the latest question that one part of the page has asked. Earlier ones are cancelled. */
export class Latest {
  answer;
  error;
  #question;
  #asking;

  /** `changed` runs when the answer or the error arrives. `element` is marked busy until then. */
  constructor(method, changed, element = undefined) {
    Object.assign(this, { method, changed, element });
  }

  /** Ask, unless that is the present question. Null withdraws it. */
  ask(request) {
    const question = JSON.stringify([era, request]);
    if (question !== this.#question) {
      this.#question = question;
      this.#asking?.abort();
      this.answer = this.error = undefined;
      this.element?.setAttribute("aria-busy", request !== null);
      if (request !== null) this.#send(request, (this.#asking = new AbortController()).signal);
    }
    return this;
  }

  async #send(request, signal) {
    const outcome = await call(this.method, request, signal).then(
      (answer) => ({ answer }),
      (error) => ({ error }),
    );
    if (signal.aborted) return;
    Object.assign(this, outcome);
    this.element?.setAttribute("aria-busy", false);
    this.changed(this);
  }
}
