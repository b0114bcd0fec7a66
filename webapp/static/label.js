// The labelling page.

import { Hand } from "./hand.js";
import { letterOf, onTap } from "./keys.js";

const REFILL_AT = 4;
const LONG_MESSAGE = 200;
const REFUSED = "An answer was not accepted: the project’s labels have changed. Reload this page.";

const element = (id) => document.getElementById(id);
const start = JSON.parse(element("start").textContent);
const hand = new Hand(start, {
  refillAt: REFILL_AT,
  onReply: ({ refused }) => refused?.length && REFUSED,
  onChange: render,
});
const history = [];
let labelled = start.labelled;
let shown = null;

function answer(action, label, title) {
  if (!hand.attend()) return;
  labelled += action === "label";
  element("last").textContent = title;
  history.push({ item: hand.current, answer: hand.answer({ action, label }) });
  render();
}

function undo() {
  const { item, answer } = history.pop();
  labelled -= answer.action === "label";
  element("last").textContent = "Undone";
  hand.takeBack(item, { action: "undo", undoes: answer.token });
}

function render() {
  const item = hand.current;
  if (item && item !== shown) {
    Object.assign(element("message"), { textContent: item.text, dir: item.direction });
    element("message").classList.toggle("long", item.text.length > LONG_MESSAGE);
    element("translation").textContent = item.translation;
    element("stage").scrollTop = 0;
  }
  shown = item;
  for (const button of document.querySelectorAll(".choice, #skip")) button.disabled = !item;
  element("undo").disabled = !history.length || hand.isPaused;
  element("count").textContent = labelled;
}

for (const button of document.querySelectorAll(".choice")) {
  const title = button.querySelector("strong").textContent;
  onTap(button, () => answer("label", button.dataset.label, `Last: ${title}`));
}
onTap(element("skip"), () => answer("skip", "", "Skipped"));
element("undo").addEventListener("click", undo);

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  document.querySelector(`[data-key="${letterOf(event)}"]`)?.click();
});

hand.open();
