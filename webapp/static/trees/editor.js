// The tree editor: what is selected, and what each button does.

import { start } from "../device.js";
import { offerRemarks } from "../dialogs.js";
import { Hand } from "../hand.js";
import { element, html } from "../html.js";
import { onTap } from "../keys.js";
import { _ } from "../words.js";
import { accept, setArc, setHead } from "./annotating.js";
import * as conllu from "./conllu.js";
import { BLANK } from "./conllu.js";
import * as cutting from "./cutting.js";
import { Drafts } from "./draft.js";
import { watchDrags } from "./dragging.js";
import { draw, saveAsFile } from "./drawing.js";
import { reveal, show } from "./editor_view.js";
import { watchKeys } from "./keyboard.js";
import { askText, closePicker } from "./picker.js";
import { teach } from "./practice.js";
import * as questions from "./questions.js";
import { quoted, read } from "./reading.js";
import { Table } from "./table.js";

const SAVING = _("Saving…");

const isAlone = !("refillAt" in start); // one sentence, opened from a list
const drafts = new Drafts();
const hand = new Hand({
  onReply({ remarks = {}, items = [] }) {
    // The sentence on screen stays as it is, but its neighbours move on.
    const fresh = items.find(({ id }) => id === draft?.item.id);
    if (fresh && !hand.outbox.answers.length) Object.assign(draft.item, { before: fresh.before, after: fresh.after });
    return Object.values(remarks).join(" ");
  },
  onChange: takeUp,
});
const table = new Table(element("table"), (edit) => change(() => edit(draft.sentences)));

let draft = null;
let words = [];
// `aimed` is set while a head is being chosen: the word that Enter would take. `typed` is its number so far.
const cursor = { selected: 0, aimed: null, typed: "", isPicked: false, said: "" };
let last = null; // the draft that was sent before this one

const selected = () => words[cursor.selected];
const needsALook = (word) => word.isDoubtful || word.gaps.length || word.problems.length;

function takeUp() {
  if (isAlone && cursor.said === SAVING && !hand.outbox.answers.length) point(cursor.selected, { said: hand.remark ? "" : _("Saved.") });
  if (!hand.current) closePicker();
  element("back").hidden = !last;
  if (!hand.current || hand.current === draft?.item) return;
  draft = drafts.of(hand.current);
  words = read(draft.sentences, start);
  const asked = isAlone ? Number(new URLSearchParams(location.search).get("word")) : words.findIndex(needsALook);
  point(asked || 0, { said: draft.isEdited ? _("Your unsent work on this sentence is back.") : "" });
  element("canvas").focus({ preventScroll: true });
}

function point(place, rest = {}) {
  words = read(draft.sentences, start);
  Object.assign(cursor, { selected: Math.max(0, Math.min(words.length - 1, place)), aimed: null, typed: "", isPicked: false, said: "" }, rest);
  render();
  reveal(cursor.aimed ?? cursor.selected);
}

function render() {
  show({ draft, words, cursor, labels: start.labels });
  if (!element("table").hidden) table.show(draft.sentences, words);
  for (const button of document.querySelectorAll("[data-do]")) button.disabled = ALLOWED[button.dataset.do]?.(selected()) === false;
}

function change(edit, place = cursor.selected) {
  if (!hand.attend()) return;
  draft.change(() => edit(selected()));
  point(place);
}

function attach(place, head) {
  const [word, other] = [words[place], words[head]];
  if (word === other) point(place);
  else if (word.sentence !== other.sentence) point(place, { said: _("A head must be in the same sentence.") });
  else change(() => setHead(word.sentence, word.node, other.node.id), place);
}

// A head that the keyboard has picked out is taken when anything else is asked for.
function settle() {
  if (cursor.isPicked) attach(cursor.selected, cursor.aimed);
}

function tap(event) {
  const place = Number(event.target.closest("[data-place]")?.dataset.place);
  const column = event.target.closest("[data-column]")?.dataset.column;
  if (Number.isNaN(place)) return point(cursor.selected);
  if (cursor.aimed !== null && place !== cursor.selected) return attach(cursor.selected, place);
  point(place, { aimed: column || cursor.aimed !== null ? null : place });
  if (column) ACTIONS[column === "upos" ? "tag" : "relation"]();
}

// The sentence beside the selected one: in this item, or else the file's next, if it is not taken in yet.
function beside(word, side) {
  const own = draft.sentences[draft.sentences.indexOf(word.sentence) + (side === "after" ? 1 : -1)];
  const neighbour = draft.item[side];
  return own ?? (draft.absorbs.some(({ item }) => item === neighbour?.id) ? null : neighbour);
}

function join(side) {
  const other = beside(selected(), side);
  const arrivals = other.conllu ? conllu.parse(other.conllu) : [];
  const shift = side === "before" ? arrivals.flatMap(conllu.wordsOf).length : 0;
  change(({ sentence }) => {
    draft.sentences[side === "after" ? "push" : "unshift"](...arrivals);
    if (other.conllu) draft.absorbs.push({ item: other.id, base: other.base });
    cutting.mergeSentences(draft.sentences, draft.sentences[draft.sentences.indexOf(sentence) - (side === "before")]);
  }, cursor.selected + shift);
  point(cursor.selected, { said: _("The two sentences are now one. Undo parts them again.") });
}

function finish() {
  element("canvas").focus({ preventScroll: true }); // which commits a field that is being typed in
  const faulty = words.find((word) => word.problems.some((problem) => problem.isFault));
  const open = faulty ?? words.find((word) => word.gaps.length);
  if (open) {
    const cause = faulty?.problems.find((problem) => problem.isFault).text ?? _("%(word)s lacks: %(gaps)s.", { word: quoted(open.node.form), gaps: open.gaps.join(", ") });
    return point(open.place, { said: `${_("Not finished.")} ${cause}` });
  }
  change(() => words.forEach(accept));
  const { item, answer } = draft;
  item.isFinished = true;
  send({ action: "save", counts: Number(!item.practice) });
  if (item.practice) teach(item, answer.conllu);
}

function send(act) {
  if (!hand.attend()) return;
  const { item, answer } = draft;
  const fields = { ...act, ...answer, ...(act.action !== "save" && !draft.isEdited && { conllu: "" }) };
  hand.remark = "";
  hand.items = hand.items.filter(({ id }) => !answer.absorbs.some((taken) => taken.item === id));
  const sent = draft;
  const { token } = hand.answer(fields);
  if (fields.conllu) sent.savedAs(token);
  const gone = [item.id, ...answer.absorbs.map((taken) => taken.item)];
  for (const other of hand.items) {
    for (const side of ["before", "after"]) {
      if (other !== item && gone.includes(other[side]?.id)) other[side] = { id: item.id, base: item.base, conllu: item.conllu };
    }
  }
  if (isAlone && answer.absorbs.length) element("history")?.replaceChildren();
  if (isAlone) point(cursor.selected, { said: SAVING });
  else last = item.practice ? null : { draft: sent, counts: act.counts ?? 0 };
  element("back").hidden = !last;
  if (hand.current) render();
}

// With nothing left to undo here, go back to the sentence that was just sent.
function undo() {
  if (draft.past.length) {
    draft.undo();
    point(cursor.selected);
  } else goBack();
}

function goBack() {
  [draft, hand.done, last] = [last.draft, hand.done - last.counts, null];
  hand.items = [Object.assign(draft.item, { isBack: true }), ...hand.items.filter(({ id }) => id !== draft.item.id)];
  hand.show();
  element("canvas").focus();
  point(0, { said: _("This is the sentence that you just sent. Change it, and send it again.") });
}

function toggle(name, isOn) {
  document.querySelector(`[data-do=${name}]`).ariaPressed = isOn;
  point(cursor.selected);
}

const asking = Object.entries(questions).map(([name, ask]) => [name, () => ask(selected(), start.labels, change)]);
const ACTIONS = {
  ...Object.fromEntries(asking),
  head: () => point(cursor.selected, { aimed: cursor.aimed === null ? (selected().headWord ?? selected()).place : null }),
  root: () => change(({ sentence, node }) => setHead(sentence, node, "0")),
  detach: () => change(({ sentence, node }) => setArc(sentence, node, BLANK, BLANK)),
  accept: () => change(accept, cursor.selected + 1),
  acceptAll: () => change(() => words.forEach(accept)),
  next() {
    const found = [...words.slice(cursor.selected + 1), ...words].find(needsALook);
    point(found?.place ?? cursor.selected, { said: found ? "" : _("No word is doubtful or open.") });
  },
  merge: () => change(({ sentence, node }) => cutting.mergeWords(sentence, node)),
  break: () => change(({ sentence, node }) => cutting.splitSentence(draft.sentences, sentence, node)),
  joinAfter: () => join("after"),
  joinBefore: () => join("before"),
  translate() {
    const key = conllu.translationKey(selected().sentence);
    const set = (typed) => change(({ sentence }) => conllu.setCommentValue(sentence, key, typed));
    askText(_("A free translation of the sentence"), conllu.commentValue(selected().sentence, key), set);
  },
  undo,
  redo: () => (draft.redo(), point(cursor.selected)),
  table() {
    element("table").hidden = !element("table").hidden;
    toggle("table", !element("table").hidden);
    if (!element("table").hidden) element("table").querySelector(`[data-column=form][data-node="${selected().node.id}"]`).focus();
  },
  fit: () => toggle("fit", element("canvas").classList.toggle("fitted")),
  picture() {
    const name = conllu.commentValue(draft.sentences[0], "sent_id") || "tree";
    saveAsFile(draw(words, { isRightToLeft: draft.item.direction === "rtl" }), name);
  },
  skip: () => send({ action: "skip" }),
  keep() {
    if (!draft.isEdited) point(cursor.selected, { said: _("Nothing has changed.") });
    else if (draft.item.isFinished) finish(); // part of a tree cannot take the place of a whole one
    else send({ action: "save" });
  },
  finish,
};
const ALLOWED = {
  detach: ({ node }) => node.head !== BLANK || node.deprel !== BLANK,
  acceptAll: () => words.some((word) => word.suggested.length),
  merge: ({ sentence, node }) => cutting.canMergeWords(sentence, node),
  break: ({ sentence, node }) => cutting.canSplitSentence(sentence, node),
  joinAfter: (word) => Boolean(beside(word, "after")),
  joinBefore: (word) => Boolean(beside(word, "before")),
  undo: () => Boolean(draft.past.length || (last && !draft.isEdited)),
  redo: () => draft.future.length > 0,
};

for (const button of document.querySelectorAll("[data-do]")) {
  const act = () => {
    if (!hand.attend()) return;
    settle();
    ACTIONS[button.dataset.do]();
  };
  if (button.matches(".sends")) onTap(button, act);
  else button.addEventListener("click", act);
}
for (const id of ["canvas", "running"]) element(id).addEventListener("click", tap);
watchDrags(element("canvas"), attach);
watchKeys({ cursor, point, attach, settle, words: () => (hand.current ? words : []), isRightToLeft: () => draft.item.direction === "rtl" });
offerRemarks(hand, send);
element("back").addEventListener("click", goBack);
addEventListener("pagehide", () => document.activeElement.onchange?.()); // a field that is being typed in
addEventListener("resize", () => hand.current && render());

// A version with other words is only shown: bringing it back could lose or repeat a neighbour's.
const textOf = (text) => conllu.parse(text).map(conllu.spelledOut).join(" ");
const lettersOf = (text) => textOf(text).replace(/\s/g, "");
for (const version of start.history ?? []) {
  const restore = () => change(() => Object.assign(draft, { sentences: conllu.parse(version.conllu), absorbs: [] }));
  const offer =
    lettersOf(version.conllu) === lettersOf(start.items[0].conllu)
      ? html("button", { className: "link", onclick: restore }, _("Bring this version back"))
      : html("details", {}, html("summary", { dir: "auto" }, textOf(version.conllu)), html("pre", { className: "scroller" }, version.conllu));
  element("history").append(html("li", {}, html("bdi", {}, version.by), " ", offer));
}

hand.open(drafts.begunItems);
