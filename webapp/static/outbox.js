// One person's answers on their way to the server. Each stays in the browser until the server has it.

import { Shelf } from "./storage.js";

const BATCH_SIZE = 100;
const BATCH_CHARACTERS = 25_000; // a weak network gets this through, and so does a key
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 8000];
const TIMEOUT_MS = 20000;

// crypto.randomUUID is missing over plain HTTP, which is how phones reach a laptop.
function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Half an emoji would make the server refuse the whole batch.
const wellFormed = (name, value) => (typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value);

export const senderOf = ({ url, lateUrl, user, key }) => ({ url, lateUrl, user, key });

export class Outbox {
  isStored = true;
  #isBusy = false;
  #wake = () => {};

  // `wish` returns what to ask for beside the answers, if anything. `listens` says whether someone is there.
  constructor(sender, { wish = () => null, listens = () => false, onReply, onTrouble = () => {} }) {
    Object.assign(this, { sender, wish, listens, onReply, onTrouble });
    this.shelf = new Shelf("outbox", sender.user, sender.url);
    const stored = this.shelf.all().sort((first, second) => first.order - second.order);
    this.answers = stored.map(({ sender, ...answer }) => answer);
    addEventListener("online", () => this.#wake());
  }

  // Each is stored with its sender, so that any later page can hand it in under the right name.
  keep(fields) {
    const order = Math.max(Date.now(), (this.answers.at(-1)?.order ?? 0) + 1);
    const answer = { ...fields, token: newToken(), order };
    this.answers.push(answer);
    this.isStored = this.shelf.put(answer.token, { ...answer, sender: this.sender }) && this.isStored;
    return answer;
  }

  add(fields) {
    const answer = this.keep(fields);
    this.send();
    return answer;
  }

  // Whether the last word on this item, which the server has not heard yet, puts it away.
  settles(itemId) {
    const latest = this.answers.filter((answer) => answer.item === itemId && answer.action !== "note").at(-1);
    return latest !== undefined && latest.action !== "undo";
  }

  // One request at a time, so that an undo never overtakes its label.
  async send() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    let wait = FIRST_RETRY_MS;
    try {
      while (this.answers.length || this.wish()) {
        const answers = this.#batch();
        const wish = answers.length === this.answers.length ? this.wish() : null;
        const { reply, trouble } = await this.#deliver(answers, wish);
        if (reply) this.#forget(answers);
        if (trouble) this.onTrouble(trouble);
        else this.onReply(reply, wish);
        if (trouble && !(reply && this.answers.length)) await this.#sleep(wait);
        wait = trouble ? Math.min(2 * wait, LAST_RETRY_MS) : FIRST_RETRY_MS;
      }
    } finally {
      this.#isBusy = false;
    }
  }

  leave() {
    this.#post(this.sender.url, { leaving: true });
  }

  #batch() {
    let room = BATCH_CHARACTERS;
    return this.answers.slice(0, BATCH_SIZE).filter((answer, place) => (room -= JSON.stringify(answer).length) > 0 || !place);
  }

  #forget(answers) {
    this.answers.splice(0, answers.length);
    for (const { token } of answers) this.shelf.remove(token);
    this.isStored ||= !this.answers.length;
  }

  #sleep(time) {
    return new Promise((resolve) => setTimeout((this.#wake = resolve), time));
  }

  // If the sign-in has ended, or is someone else's, the sender's key still hands in the answers.
  async #deliver(answers, wish) {
    const { url, lateUrl, user, key } = this.sender;
    const isSignedIn = document.body.dataset.user === `${user}`;
    const usual = isSignedIn ? await this.#post(url, { answers, listens: this.listens(), ...wish }) : { status: 403 };
    if (usual.reply) return usual;
    if (usual.status === undefined || usual.status >= 500) return { trouble: "unreachable" };
    const late = await this.#post(lateUrl, { answers, now: Date.now() }, { "Delivery-Key": key });
    if (late.status === 410) return { reply: {}, trouble: "removed" }; // the project is erased, so these go too
    if (!late.reply && ![403, 413].includes(late.status)) return { trouble: "unreachable" }; // such as a hotspot's own page
    return { reply: late.reply, trouble: usual.status === 404 ? "removed" : "signedOut" };
  }

  async #post(url, delivery, headers = {}) {
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
    try {
      const response = await fetch(url, {
        method: "POST",
        // From the cookie, which signing in again in another tab replaces.
        headers: { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1], ...headers },
        body: JSON.stringify({ user: this.sender.user, ...delivery }, wellFormed),
        keepalive: delivery.leaving,
        redirect: "manual",
        signal: request.signal,
      });
      return response.ok ? { reply: await response.json() } : { status: response.status };
    } catch {
      return {};
    } finally {
      clearTimeout(timer);
    }
  }
}
