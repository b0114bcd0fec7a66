// The items that this page holds. The next are already here, so an answer never waits for the network.

import { Outbox } from "./outbox.js";

const LOOK_AGAIN_MS = 4000;
const RENEW_AFTER_LEAVING_MS = 3000;
const STATES = ["asking", "fetching", "finished", "paused"];

export class Hand {
  items = [];
  remark = "";
  #trouble = null;
  #renewedAt = Date.now();
  #isDrained = false; // the server had no more to give when last asked
  #wasDrained = false;
  #isPaused = false;
  #isRenewalDue = false;

  // With `refillAt` below zero, it holds what it started with and takes no leases.
  // `onReply` returns what the informant should be told, if anything.
  constructor(start, { refillAt, onReply, onChange }) {
    Object.assign(this, { start, refillAt, onReply, onChange });
    this.outbox = new Outbox({
      url: start.url,
      user: start.user,
      wantsItems: () => this.#wantsItems(),
      onReply: (reply) => this.#receive(reply),
      onTrouble: (kind) => {
        this.#trouble = kind;
        this.show();
      },
    });
  }

  // `begun` are items with unsent work on them, which come first whoever holds them now.
  open(begun = []) {
    this.items = begun;
    if (this.refillAt >= 0) this.#keepLeases();
    this.#receive({ items: this.start.items });
    this.outbox.send();
  }

  get current() {
    return this.#isPaused ? null : (this.items[0] ?? null);
  }

  get isPaused() {
    return this.#isPaused;
  }

  // Call it on any sign of work. It says whether the work may go on.
  attend() {
    if (this.#pauseIfAway() || !this.current) return false;
    // Leases are renewed early, and the page pauses before they can have run out.
    this.#isRenewalDue ||= Date.now() - this.#renewedAt > this.start.leaseSeconds * 200;
    queueMicrotask(() => this.outbox.send()); // after the answer that may follow, in one request
    return true;
  }

  answer(fields) {
    const answer = this.outbox.add({ item: this.items.shift().id, ...fields });
    this.show();
    return answer;
  }

  takeBack(item, fields) {
    this.items.unshift({ ...item, isBack: true });
    this.outbox.add({ item: item.id, ...fields });
    this.show();
  }

  #wantsItems() {
    if (this.#isPaused || this.refillAt < 0) return false;
    return this.#isRenewalDue || (this.items.length <= this.refillAt && !this.#isDrained);
  }

  #receive(reply) {
    this.#trouble = null;
    this.remark = this.onReply(reply) || this.remark;
    if (reply.items && !this.#isPaused) {
      const leased = new Map(reply.items.map((item) => [item.id, item]));
      // What is on screen stays as it is, and so does what has been brought back.
      const kept = this.items.flatMap((item, place) => (place === 0 || item.isBack ? item : (leased.get(item.id) ?? [])));
      const isNew = ({ id }) => !this.outbox.settles(id) && !kept.some((item) => item.id === id);
      this.items = [...kept, ...reply.items.filter(isNew)];
      this.#isDrained = reply.items.length <= this.refillAt;
      [this.#renewedAt, this.#isRenewalDue] = [Date.now(), false];
    }
    this.show();
  }

  // With no network there is nothing to resume with, so the items in hand stay.
  #pauseIfAway() {
    const isAway = this.refillAt >= 0 && Date.now() - this.#renewedAt > this.start.leaseSeconds * 900;
    if (isAway && this.current && !this.#trouble) {
      [this.items, this.#isPaused] = [this.items.filter((item) => item.isBegun), true];
      this.show();
    }
    return this.#isPaused;
  }

  #renew() {
    [this.#isDrained, this.#isRenewalDue] = [false, true];
    this.outbox.send();
  }

  #keepLeases() {
    document.getElementById("resume").addEventListener("click", () => {
      [this.#isPaused, this.#wasDrained, this.#renewedAt] = [false, false, Date.now()];
      this.#renew();
      this.show();
    });
    setInterval(() => {
      if (!this.#pauseIfAway() && this.#isDrained && !document.hidden) this.#renew();
    }, LOOK_AGAIN_MS);
    // A page that closes gives its items back. A reloaded one, or another tab, then holds on to them.
    const tabs = new BroadcastChannel(this.start.url);
    tabs.onmessage = () => setTimeout(() => this.#renew(), RENEW_AFTER_LEAVING_MS);
    addEventListener("pageshow", tabs.onmessage);
    addEventListener("pagehide", () => {
      if (this.outbox.answers.length) return;
      this.outbox.post({ leaving: true });
      tabs.postMessage("left");
    });
  }

  show() {
    // Looking again must not make the page flicker between two notices.
    this.#wasDrained = this.#isDrained || (this.#wasDrained && !this.current);
    const state = this.#isPaused ? "paused" : this.current ? "asking" : this.#wasDrained ? "finished" : "fetching";
    for (const id of STATES) document.getElementById(id).hidden = id !== state;
    const notice = this.#troubleText() ?? this.remark;
    Object.assign(document.getElementById("trouble"), { hidden: !notice, textContent: notice });
    this.onChange();
  }

  #troubleText() {
    const waiting = this.outbox.answers.length;
    const unsent = waiting ? `Answers kept on this device: ${waiting}.` : "";
    return {
      unreachable: `No connection. Trying again. ${unsent}`,
      signedOut: `You are signed out. Reload to sign in again. ${unsent}`,
    }[this.#trouble];
  }
}
