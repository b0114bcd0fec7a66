// The items that this page holds. The next are already here, so an answer never waits for the network.

import { isSignedIn, start } from "./device.js";
import { element } from "./html.js";
import { canOpenOffline } from "./offline.js";
import { Outbox, senderOf } from "./outbox.js";
import { showStatus } from "./status.js";
import { Shelf } from "./storage.js";

const LOOK_AGAIN_MS = 4000;
const RENEW_AFTER_LEAVING_MS = 3000;
const WAIT_FOR_RENEWAL_MS = 3000;
const SHAKY_FOR_MS = 30 * 60_000;

export class Hand {
  items = [];
  remark = "";
  done = start.done;
  #isLeased = "refillAt" in start; // if not, it holds what it started with and takes no more
  #refillAt = start.refillAt;
  #shelf = new Shelf("hand", start.user, start.url);
  #trouble = null;
  #troubledAt = -Infinity;
  #renewedAt = Date.now();
  #isDrained = false; // the server had no more to give when last asked
  #wasDrained = false;
  #isPaused = false;
  #isStale = false; // its leases have run out, and it waits to hear which items are still its own
  #isRenewalDue = false;
  #isStocking = false;
  #isAsking = false;
  #shown = { item: null, at: 0 };

  // `onReply` returns what the informant should be told, if anything.
  constructor({ onReply, onChange }) {
    Object.assign(this, { onReply, onChange });
    this.outbox = new Outbox(senderOf(start), {
      wish: () => this.#wish(),
      listens: () => !document.hidden && !this.#isPaused,
      onReply: (reply, wish) => this.#receive(reply, wish),
      onTrouble: (kind) => this.#suffer(kind),
    });
  }

  // `begun` are items with unsent work on them, which come first whoever holds them now.
  open(begun = []) {
    this.items = begun;
    if (this.#isLeased) this.#keepLeases();
    if ("isCopy" in document.body.dataset) {
      const { items = [], done = this.done } = this.#shelf.all()[0] ?? {};
      this.items = [...begun, ...items.filter((item) => this.#isNew(item))];
      this.done = done;
      this.#resume();
    } else {
      this.done += this.outbox.answers.reduce((sum, { counts = 0 }) => sum + counts, 0);
      this.#receive(start);
      this.outbox.send();
    }
  }

  get current() {
    return this.#isPaused || this.#isStale || !isSignedIn() ? null : (this.items[0] ?? null);
  }

  get isPaused() {
    return this.#isPaused || this.#isStale;
  }

  // Call it on any sign of work. It says whether the work may go on.
  attend() {
    if (this.#pauseIfAway() || !this.current) return false;
    // Leases are renewed early, and the page pauses before they can have run out.
    this.#isRenewalDue ||= Date.now() - this.#renewedAt > start.leaseSeconds * 200;
    queueMicrotask(() => this.outbox.send()); // after the answer that may follow, in one request
    return true;
  }

  // `counts` is what the answer adds to the number done.
  answer(fields) {
    const milliseconds = Math.round(performance.now() - this.#shown.at);
    return this.say(this.#isLeased ? this.items.shift() : this.items[0], { milliseconds, ...fields });
  }

  say(item, fields) {
    const answer = this.outbox.add({ item: item.id, ...fields });
    this.done += fields.counts ?? 0;
    this.show();
    return answer;
  }

  // Whether the lead wants anything. Unlike a renewal, this keeps no lease alive.
  askForNews() {
    if (document.hidden || this.#pauseIfAway()) return;
    this.#isAsking = true;
    this.outbox.send();
  }

  drop(item) {
    this.items = this.items.filter(({ id }) => id !== item.id);
  }

  takeBack(item, fields) {
    this.items = [{ ...item, isBack: true }, ...this.items.filter(({ id }) => id !== item.id)];
    this.say(item, fields);
  }

  #wish() {
    const isLow = this.items.length <= this.#refillAt && !this.#isDrained;
    if (this.#isPaused || !this.#isLeased || !isSignedIn()) return null;
    if (!(this.#isRenewalDue || this.#isStocking || isLow)) return this.#isAsking ? {} : null;
    const reach = this.#isStocking ? "offline" : Date.now() - this.#troubledAt < SHAKY_FOR_MS ? "shaky" : "usual";
    return { refill: true, reach, holds: this.items.map(({ id }) => id) };
  }

  #isNew({ id }) {
    return !this.outbox.settles(id) && !this.items.some((item) => item.id === id);
  }

  #receive(reply, wish) {
    [this.#trouble, this.#isAsking] = [null, false];
    this.remark = this.onReply(reply) || this.remark;
    if (reply.items && !this.#isPaused) {
      const leased = new Map(reply.items.map((item) => [item.id, item]));
      // What is on screen stays as it is, and so does what has been brought back.
      const stays = (item) => item === this.current || item.isBack || item.isBegun;
      this.items = this.items.flatMap((item) => (stays(item) ? item : leased.has(item.id) ? { ...item, ...leased.get(item.id) } : []));
      // One that the page said it held comes as its id alone.
      this.items.push(...reply.items.filter((item) => item.direction && this.#isNew(item)));
      this.#refillAt = reply.refillAt;
      this.#isDrained = reply.items.length <= reply.refillAt;
      [this.#renewedAt, this.#isRenewalDue, this.#isStale] = [Date.now(), false, false];
      if (wish?.reach === "offline") this.#isStocking = false;
    }
    this.show();
  }

  // Work goes on with what is in hand. If someone else labels it too, both labels count.
  #suffer(kind) {
    [this.#trouble, this.#isStale] = [kind, false];
    if (kind === "unreachable") [this.#troubledAt, this.#isRenewalDue] = [Date.now(), true];
    if (kind === "removed") this.items = [];
    this.show();
  }

  #pauseIfAway() {
    const isAway = this.#isLeased && Date.now() - this.#renewedAt > start.leaseSeconds * 900;
    if (isAway && this.current && !this.#trouble) {
      this.#isPaused = true;
      this.show();
    }
    return this.#isPaused;
  }

  #resume() {
    [this.#isPaused, this.#isStale, this.#wasDrained, this.#renewedAt] = [false, true, false, Date.now()];
    setTimeout(() => ((this.#isStale = false), this.show()), WAIT_FOR_RENEWAL_MS);
    this.#renew();
    this.show();
  }

  #renew() {
    [this.#isDrained, this.#isRenewalDue] = [false, true];
    this.outbox.send();
  }

  #keepLeases() {
    element("resume").addEventListener("click", () => this.#resume());
    element("stock").addEventListener("click", () => ((this.#isStocking = true), this.#resume()));
    setInterval(() => {
      if (!this.#pauseIfAway() && this.#isDrained && !document.hidden) this.#renew();
    }, LOOK_AGAIN_MS);
    // A page that closes gives its items back. A reloaded one, or another tab, then holds on to them.
    const tabs = new BroadcastChannel(start.url);
    tabs.onmessage = () => setTimeout(() => this.#renew(), RENEW_AFTER_LEAVING_MS);
    addEventListener("pageshow", tabs.onmessage);
    addEventListener("pagehide", () => {
      if (this.outbox.answers.length) return;
      this.outbox.leave();
      tabs.postMessage("left");
    });
    addEventListener("beforeunload", (event) => {
      const cannotReturn = this.#trouble === "unreachable" && !canOpenOffline && this.current;
      if (cannotReturn || !this.outbox.isStored) event.preventDefault();
    });
  }

  show() {
    if (!isSignedIn()) return;
    // Looking again must not make the page flicker between two notices.
    this.#wasDrained = this.#isDrained || (this.#wasDrained && !this.current);
    if (this.current !== this.#shown.item) this.#shown = { item: this.current, at: performance.now() };
    const isFinished = this.#wasDrained && !this.#isStale;
    const state = this.#isPaused ? "paused" : this.current ? "asking" : isFinished ? "finished" : "fetching";
    showStatus(this, state, this.#trouble);
    this.onChange();
    if (canOpenOffline && this.#isLeased) this.#shelf.put("items", { items: this.items, done: this.done });
  }
}
