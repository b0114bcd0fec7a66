// The work on one item, with its undo history. It stays in the browser until it is sent.

import { isSignedIn, start } from "../device.js";
import { senderOf } from "../outbox.js";
import { Shelf } from "../storage.js";
import { dump, parse, wordsOf } from "./conllu.js";

const STEPS_KEPT = 200;
const CHARACTERS_STORED = 300_000; // of undo history, since the outbox needs room too
// Signing out hands in a draft as far as it got. That must not pass for a reviewer's decision.
const PLAIN_SENDER = { ...senderOf(start), url: start.url.split("?")[0], lateUrl: start.lateUrl.split("?")[0] };

function firstState(item) {
  const sentences = parse(item.conllu);
  sentences.flatMap(wordsOf).forEach((word, place) => {
    const guess = item.guesses?.[place];
    if (guess) word.guess = { ...guess, head: `${guess.head}` };
  });
  return JSON.stringify({ sentences, absorbs: [] });
}

export class Drafts {
  constructor() {
    this.shelf = new Shelf("draft", start.user, location.pathname);
    this.stored = new Map(this.shelf.all().map((draft) => [draft.item.id, draft]));
  }

  // Each as it was when the work began, so that the server can tell if someone else has changed it since.
  get begunItems() {
    return [...this.stored.values()].map(({ item }) => Object.assign(item, { isBack: true, isBegun: true }));
  }

  of(item) {
    const { past, now } = this.stored.get(item.id) ?? { past: [], now: firstState(item) };
    this.stored.delete(item.id);
    return new Draft(this.shelf, item, past, now);
  }
}

class Draft {
  future = [];

  constructor(shelf, item, past, now) {
    Object.assign(this, { shelf, item, past, now, ...JSON.parse(now) });
  }

  // `edit` changes `sentences` or `absorbs` in place.
  change(edit) {
    edit();
    const state = JSON.stringify({ sentences: this.sentences, absorbs: this.absorbs });
    if (state === this.now) return;
    [this.past, this.future] = [[...this.past, this.now].slice(-STEPS_KEPT), []];
    this.#become(state);
  }

  undo() {
    this.future.push(this.now);
    this.#become(this.past.pop());
  }

  redo() {
    this.past.push(this.now);
    this.#become(this.future.pop());
  }

  get isEdited() {
    return dump(this.sentences) !== this.item.conllu;
  }

  // The informant's own decisions, and no suggestions.
  get answer() {
    return { base: this.item.base, conllu: dump(this.sentences), absorbs: this.absorbs };
  }

  // Further edits are made from what was sent. A merge that the server has cannot be undone.
  savedAs(token) {
    const free = (other) => (this.absorbs.some(({ item }) => item === other?.id) ? null : other);
    const { before, after } = this.item;
    Object.assign(this.item, { base: token, conllu: dump(this.sentences), problem: "", before: free(before), after: free(after) });
    if (this.absorbs.length) [this.past, this.future] = [[], []];
    this.#become(JSON.stringify({ sentences: this.sentences, absorbs: [] }));
  }

  discard() {
    this.shelf.remove(this.item.id);
  }

  #become(state) {
    Object.assign(this, { now: state, ...JSON.parse(state) });
    this.item.isBegun = this.isEdited;
    const past = this.past.slice(-Math.ceil(CHARACTERS_STORED / state.length));
    const leftover = { sender: PLAIN_SENDER, answer: { item: this.item.id, action: "save", is_abandoned: true, ...this.answer } };
    if (this.isEdited && isSignedIn()) this.shelf.put(this.item.id, { item: this.item, past, now: state, ...leftover });
    else this.discard();
  }
}
