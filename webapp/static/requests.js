// The lead's requests to confirm and translate a message. Answers go by the outbox, as labels do.

import { element } from "./html.js";

const ASK_AGAIN_MS = 15_000;
const LATER_MS = 60_000;

// Returns the function that shows one.
export function takeRequests(hand) {
  const dialog = element("request");
  const form = dialog.querySelector("form");
  const seen = new Set(); // a reply that was already on its way may offer one again
  let item = null;

  form.addEventListener("submit", ({ submitter }) => {
    if (submitter.value === "pass") return hand.say(item, { action: "pass" });
    hand.drop(item);
    hand.say(item, { action: "label", confirms: true, ...Object.fromEntries(new FormData(form)) });
  });
  dialog.addEventListener("cancel", () => setTimeout((number) => seen.delete(number), LATER_MS, item.number)); // by Escape
  setInterval(() => dialog.open || hand.askForNews(), ASK_AGAIN_MS);

  return (request) => {
    if (seen.has(request.number) || document.querySelector("dialog[open]")) return;
    if (request.number !== item?.number) form.reset();
    seen.add((item = request).number);
    Object.assign(element("request-text"), { textContent: item.text, dir: item.direction });
    dialog.showModal();
  };
}
