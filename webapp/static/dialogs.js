// The two dialogs of every desk: flags and notes, and the feedback on a practice item.

import { element } from "./html.js";

// `flag(fields)` puts the item away, as a skip does.
export function offerRemarks(hand, flag) {
  const [dialog, note] = [element("remark"), element("remark-note")];
  let item = null;
  element("flag").addEventListener("click", () => {
    if (!hand.attend()) return;
    [item, note.value] = [hand.current, ""];
    dialog.showModal();
  });
  dialog.querySelector("form").addEventListener("submit", ({ submitter: { value } }) => {
    const fields = { note: note.value.trim() };
    if (value === "note" && fields.note) hand.say(item, { action: "note", ...fields });
    else if (value && value !== "note" && item === hand.current) flag({ action: "flag", flag: value, ...fields });
  });
}

export function showFeedback(verdict, explanation, ...details) {
  element("feedback-title").textContent = verdict;
  element("feedback-details").replaceChildren(...details);
  element("feedback-explanation").textContent = explanation;
  element("feedback").showModal();
}

// Keys that are meant for a dialog must not answer the item behind it.
for (const dialog of document.querySelectorAll("#remark, #feedback, #request")) dialog.addEventListener("keydown", (event) => event.stopPropagation());
