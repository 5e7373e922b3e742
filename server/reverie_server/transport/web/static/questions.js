// What the parts of the page are asking the server, and in what order it is sent.

import { UNREACHABLE, call } from "./api.js";
import { refresh } from "./schedule.js";

// A browser opens six connections to a server. The other three stay free for what the user does next.
const PATIENT_AT_ONCE = 3;
const waiting = new Set();
let era = 0;

/** Make every question go to the server again. */
export function forgetAnswers() {
  era += 1;
  refresh();
}

/** Send what has been asked, and return whether any answer is still to come. */
export function sendQuestions() {
  const isUrgent = [...waiting].some(({ patient }) => !patient);
  let room = isUrgent ? 0 : PATIENT_AT_ONCE - [...waiting].filter(({ isSent }) => isSent).length;
  for (const question of waiting) if (!question.isSent && (!question.patient || room-- > 0)) question.send();
  return waiting.size > 0;
}

/** One part's latest question, with its answer or error. Earlier ones are cancelled. */
export class Question {
  answer;
  error;
  #request;
  #key;
  #sending;

  /**
   * `method` is a call's name, or a function that makes several calls.
   * A patient question may be slow, and waits until the others have their answers.
   */
  constructor(method, { patient = false } = {}) {
    Object.assign(this, { method, patient });
  }

  get isWaiting() {
    return waiting.has(this);
  }

  get isSent() {
    return Boolean(this.#sending);
  }

  /** Ask, unless that is the present question. With no request, withdraw it. */
  ask(request) {
    const key = JSON.stringify([era, request || null]);
    if (key !== this.#key) {
      this.#sending?.abort();
      this.answer = this.error = this.#sending = undefined;
      [this.#key, this.#request] = [key, request];
      waiting.delete(this);
      if (request) waiting.add(this);
    }
    return this;
  }

  async send() {
    const { signal } = (this.#sending = new AbortController());
    const asking = typeof this.method === "string" ? call.bind(null, this.method) : this.method;
    const outcome = await asking(this.#request, signal).then(
      (answer) => ({ answer }),
      (error) => ({ error }),
    );
    // A lost server is reported once, for the whole page, and is asked again when it returns.
    if (signal.aborted || outcome.error === UNREACHABLE) return;
    Object.assign(this, outcome);
    waiting.delete(this);
    refresh();
  }
}
