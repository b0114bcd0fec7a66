// Answers on their way to the server. Each stays in the browser until the server has it.

import { Shelf } from "./storage.js";

const BATCH_SIZE = 100;
const RETRY_MS = 2000;
const TIMEOUT_MS = 20000;

// crypto.randomUUID is missing over plain HTTP, which is how phones reach a laptop.
function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Outbox {
  constructor({ url, user, wantsItems, onReply, onTrouble }) {
    Object.assign(this, { url, user, wantsItems, onReply, onTrouble });
    this.shelf = new Shelf(`outbox ${user} ${url}`);
    this.answers = this.shelf.all().sort((first, second) => first.order - second.order);
    this.busy = false;
  }

  add(fields) {
    const order = Math.max(Date.now(), (this.answers.at(-1)?.order ?? 0) + 1);
    const answer = { ...fields, token: newToken(), order };
    this.answers.push(answer);
    this.shelf.put(answer.token, answer);
    this.send();
    return answer;
  }

  // Whether the last word on this item, which the server has not heard yet, puts it away.
  settles(itemId) {
    const latest = this.answers.filter((answer) => answer.item === itemId).at(-1);
    return latest !== undefined && latest.action !== "undo";
  }

  // One request at a time, so that an undo never overtakes its label.
  async send() {
    if (this.busy) return;
    this.busy = true;
    while (this.answers.length || this.wantsItems()) {
      const batch = this.answers.slice(0, BATCH_SIZE);
      const { reply, trouble } = await this.post({ answers: batch, refill: this.wantsItems() });
      if (trouble) {
        this.onTrouble(trouble);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      this.answers.splice(0, batch.length);
      for (const { token } of batch) this.shelf.remove(token);
      this.onReply(reply);
    }
    this.busy = false;
  }

  async post(delivery) {
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
    try {
      const response = await fetch(this.url, {
        method: "POST",
        // From the cookie, which signing in again in another tab replaces.
        headers: { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] },
        body: JSON.stringify({ user: this.user, ...delivery }),
        keepalive: delivery.leaving,
        redirect: "manual",
        signal: request.signal,
      });
      if (response.ok) return { reply: await response.json() };
      return { trouble: response.status >= 500 ? "unreachable" : "signedOut" };
    } catch {
      return { trouble: "unreachable" };
    } finally {
      clearTimeout(timer);
    }
  }
}
