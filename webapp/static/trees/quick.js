// Quick mode: one question at a time, about the words that the parser doubts most.

import { start } from "../device.js";
import { offerRemarks } from "../dialogs.js";
import { Hand } from "../hand.js";
import { element } from "../html.js";
import { letterOf, onTap } from "../keys.js";
import { _ } from "../words.js";
import { setArc, setHead } from "./annotating.js";
import { BLANK, commentValue, translationKey } from "./conllu.js";
import { isBelow } from "./cutting.js";
import { Drafts } from "./draft.js";
import { ask, closePicker, matching } from "./picker.js";
import { quoted, read, runningText } from "./reading.js";

const drafts = new Drafts();
const hand = new Hand({
  onReply: ({ remarks = {} }) => Object.values(remarks).join(" "),
  onChange() {
    if (!hand.current) closePicker();
    if (!hand.current || hand.current === draft?.item) return;
    draft = drafts.of(hand.current);
    render();
  },
});
let draft = null;
let words = [];
let asked = null;

const isOpen = ({ node }) => node.guess?.isAsked && node.head === BLANK && !node.isPassed;

function render() {
  words = read(draft.sentences, start);
  asked = words.find(isOpen);
  if (!asked) return send();
  const { sentence, node } = asked;
  const own = words.filter((word) => word.sentence === sentence);
  const buttons = runningText(own, "button", (word) => ({
    className: word === asked ? "selected" : "",
    disabled: word === asked || isBelow(sentence, word.node, node), // which would make a cycle
  }));
  element("running").dir = draft.item.direction;
  element("running").replaceChildren(...buttons);
  element("question").textContent = _("Which word does %(word)s belong to?", { word: quoted(node.form) });
  element("translation").textContent = commentValue(sentence, translationKey(sentence));
  element("root").disabled = own.some((word) => word.node.head === "0");
  element("undo").disabled = !draft.past.length;
  element("running").querySelector(".selected").scrollIntoView({ block: "nearest" });
  element("running").focus({ preventScroll: true });
}

// After "not sure" the sentence counts as skipped, so that the same person is not asked the same again.
function send(flag = {}) {
  const [sent, isPassed] = [draft, words.some(({ node }) => node.isPassed)];
  hand.remark = "";
  hand.answer({ ...sent.answer, action: isPassed || !sent.isEdited ? "skip" : "save", ...(sent.isEdited ? {} : { conllu: "" }), counts: Number(sent.isEdited), ...flag });
  sent.discard();
}

function change(edit) {
  if (!hand.attend()) return;
  draft.change(() => edit(asked.sentence, asked.node));
  render();
}

function askRelation(head) {
  const { root, ...meanings } = start.labels.deprel;
  const choice = ({ name, meaning }, relation = name) => ({ name, meaning, choose: () => change((sentence, node) => setArc(sentence, node, head.node.id, relation)) });
  const choicesFor = (typed) => {
    const choices = matching(meanings, typed, asked.node.guess.relations).map((found) => choice(found));
    if (!typed) choices.splice(asked.node.guess.relations.length, 0, choice({ name: _("Not sure"), meaning: _("Keep the head alone.") }, asked.node.deprel));
    return choices;
  };
  ask({ title: _("How does %(word)s belong to %(head)s?", { word: quoted(asked.node.form), head: quoted(head.node.form) }), placeholder: _("Type a name or a meaning"), choicesFor });
}

element("running").addEventListener("click", ({ target }) => target.matches("button") && askRelation(words[target.dataset.place]));
onTap(element("root"), () => change((sentence, node) => setHead(sentence, node, "0")));
onTap(element("pass"), () => change((sentence, node) => (node.isPassed = true)));
offerRemarks(hand, send);
element("undo").addEventListener("click", () => (draft.undo(), render()));

document.addEventListener("keydown", (event) => {
  if (!hand.current || event.ctrlKey || event.metaKey || event.altKey) return;
  const way = { ArrowRight: 1, ArrowLeft: -1 }[event.key] * (draft.item.direction === "rtl" ? -1 : 1);
  const button = document.querySelector(`[data-key="${letterOf(event)}"]`);
  if (button) event.preventDefault();
  if (!way) return event.repeat || button?.click();
  const from = Number(document.activeElement.dataset.place ?? asked.place);
  const onward = [...element("running").querySelectorAll(":enabled")].filter((button) => way * (button.dataset.place - from) > 0);
  onward.at(way > 0 ? 0 : -1)?.focus();
});

hand.open(drafts.begunItems);
