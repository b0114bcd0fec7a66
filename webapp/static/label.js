// The labelling page.

import { offerRemarks, showFeedback } from "./dialogs.js";
import { Hand } from "./hand.js";
import { element, html } from "./html.js";
import { letterOf, onTap } from "./keys.js";
import { takeRequests } from "./requests.js";
import { _ } from "./words.js";

const LONG_MESSAGE = 200;

const choices = [...document.querySelectorAll(".choice")];
const titleOf = (label) => choices.find(({ dataset }) => dataset.label === label)?.querySelector("strong").textContent;
const hand = new Hand({
  onReply: ({ refused, request }) => {
    if (request) showRequest(request);
    return refused?.length && _("An answer was not accepted, because the project has changed. Reload this page.");
  },
  onChange: render,
});
const showRequest = takeRequests(hand);
const history = [];
let shown = null;

function answer(fields, said) {
  if (!hand.attend()) return;
  const item = hand.current;
  const sent = hand.answer({ ...fields, counts: Number(Boolean(fields.label) && !item.practice) });
  element("last").textContent = said;
  if (!item.practice) history.push({ item, sent });
  else if (fields.label) teach(item, fields.label);
  render();
}

function teach({ text, direction, practice: { labels, explanation } }, label) {
  const right = labels.map(titleOf).join(" / ");
  const verdict = labels.includes(label) ? _("Right: %(label)s", { label: titleOf(label) }) : _("The answer is: %(label)s", { label: right });
  const own = labels.includes(label) ? "" : html("p", {}, _("You chose: %(label)s", { label: titleOf(label) }));
  showFeedback(verdict, explanation, html("blockquote", { className: "text", dir: direction }, text), own);
}

function undo() {
  const { item, sent } = history.pop();
  element("last").textContent = _("Undone");
  hand.takeBack(item, { action: "undo", undoes: sent.token, counts: -sent.counts });
}

function render() {
  const item = hand.current;
  if (item && item.id !== shown?.id) {
    Object.assign(element("message"), { textContent: item.text, dir: item.direction });
    element("message").classList.toggle("long", item.text.length > LONG_MESSAGE);
    element("translation").textContent = item.translation;
    element("stage").scrollTop = 0;
  }
  shown = item;
  for (const button of [...choices, element("skip"), element("flag")]) button.disabled = !item;
  element("undo").disabled = !history.length || hand.isPaused;
}

for (const button of choices) {
  const { label } = button.dataset;
  onTap(button, () => answer({ action: "label", label }, _("Last: %(label)s", { label: titleOf(label) })));
}
onTap(element("skip"), () => answer({ action: "skip" }, _("Skipped")));
element("undo").addEventListener("click", undo);
offerRemarks(hand, (fields) => answer(fields, _("Flagged")));

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = document.querySelector(`[data-key="${letterOf(event)}"]`);
  if (button) event.preventDefault(); // or the letter would be typed into the dialog that it opens
  button?.click();
});

hand.open();
