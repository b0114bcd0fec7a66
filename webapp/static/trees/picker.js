// The one dialog: a field to type in, over choices that follow what is typed.

import { element, html } from "../html.js";
import { _ } from "../words.js";
import { tidy } from "./conllu.js";

const [dialog, field, list] = ["picker", "picker-field", "picker-list"].map(element);
let question = null;
let choices = [];
let active = 0;

// `choicesFor(typed)` gives {name, meaning, isSet, choose}.
export function ask(asked) {
  question = asked;
  element("picker-title").textContent = asked.title;
  Object.assign(field, { value: asked.value ?? "", placeholder: asked.placeholder ?? "" });
  dialog.showModal();
  // On a phone the keyboard would cover the choices.
  (matchMedia("(pointer: coarse)").matches && !asked.needsTyping ? list : field).focus();
  if (document.activeElement === field) field.select();
  offer();
}

export function askText(title, value, onText) {
  const choicesFor = (typed) => [{ name: typed ? _("Save") : _("Leave it empty"), choose: () => onText(typed) }];
  ask({ title, value, choicesFor, needsTyping: true });
}

// Labels by how well they match: their name first, then their explanation. `first` lead among equals.
export function matching(meanings, typed, first = []) {
  const wanted = typed.toLowerCase();
  const rank = (label) => {
    const name = label.toLowerCase();
    const isMeant = meanings[label].toLowerCase().includes(wanted);
    return [name === wanted, name.startsWith(wanted), name.includes(wanted), isMeant].indexOf(true);
  };
  const names = [...new Set([...first, ...Object.keys(meanings)])].filter((name) => Object.hasOwn(meanings, name) && rank(name) >= 0);
  return names.sort((one, other) => rank(one) - rank(other)).map((name) => ({ name, meaning: meanings[name] }));
}

// Stars in an explanation mark the word of its example that the label belongs to.
export const explained = (meaning) => meaning.split("*").map((part, place) => (place % 2 ? html("b", {}, part) : part));

function offer() {
  choices = question.choicesFor(tidy(field.value));
  const rows = choices.map(({ name, meaning = "", isSet }, place) =>
    html(
      "li",
      { id: `choice-${place}`, role: "option", className: isSet ? "set" : "", onclick: () => choose(place) },
      html("strong", { dir: "auto" }, name),
      html("span", { dir: "auto" }, ...explained(meaning)),
    ),
  );
  list.replaceChildren(...rows);
  activate(0);
}

function activate(place) {
  active = Math.max(0, Math.min(choices.length - 1, place));
  [...list.children].forEach((row, at) => (row.ariaSelected = at === active));
  for (const owner of [field, list]) owner.setAttribute("aria-activedescendant", `choice-${active}`);
  list.children[active]?.scrollIntoView({ block: "nearest" });
}

function choose(place) {
  if (!choices[place]) return;
  if (!question.staysOpen) dialog.close();
  choices[place].choose();
  if (question.staysOpen && dialog.open) {
    field.value = "";
    offer();
  }
}

field.addEventListener("input", offer);
element("picker-close").addEventListener("click", () => dialog.close());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("keydown", (event) => {
  event.stopPropagation();
  if (event.isComposing || event.target.matches("button")) return;
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move) activate(active + move);
  else if (event.key === "Enter") choose(active);
  else return;
  event.preventDefault();
});

export const closePicker = () => dialog.close();
