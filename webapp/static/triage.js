// Tells a lead who is looking elsewhere that something urgent has come.

import { element } from "./html.js";
import { Shelf } from "./storage.js";

// No message's text, since a notification shows on a locked screen too.
const NEWS = {
  call: "A message has been called urgent.",
  alert: "A new message looks urgent to the model.",
  reopened: "A handled message is open again.",
};

const button = element("notify");
const wishes = new Shelf("notify");
const known = { ...element("news").dataset };
const title = document.title;
let unseen = 0;

const permission = () => globalThis.Notification?.permission; // missing over plain HTTP
const isOn = () => permission() === "granted" && Object.fromEntries(wishes.entries())[location.pathname];

function showButton() {
  const refusal = { undefined: "Notifications need HTTPS", denied: "Notifications are blocked" }[permission()];
  Object.assign(button, { hidden: false, disabled: Boolean(refusal), textContent: refusal ?? (isOn() ? "Stop notifying me" : "Notify me") });
}

async function notify(kind) {
  const details = { body: title, tag: `${location.pathname} ${kind}`, renotify: true };
  try {
    new Notification(NEWS[kind], details).onclick = () => focus();
  } catch {
    (await navigator.serviceWorker.getRegistration())?.showNotification(NEWS[kind], details); // the only way on Android
  }
}

button.addEventListener("click", async () => {
  const wasOn = isOn();
  await Notification.requestPermission();
  wishes.put(location.pathname, !wasOn);
  showButton();
});

document.body.addEventListener("htmx:afterSettle", () => {
  for (const [kind, latest] of Object.entries(element("news")?.dataset ?? {})) {
    if (Number(latest) <= Number(known[kind])) continue;
    known[kind] = latest;
    if (isOn()) notify(kind);
    if (!document.hasFocus()) document.title = `(${++unseen}) ${title}`;
  }
});
addEventListener("focus", () => ([unseen, document.title] = [0, title]));

// A row must not slide away from under a pointer that is about to press its button.
const STEADY_MS = 800;
let aimedAt = -Infinity;
document.addEventListener("pointermove", ({ target }) => target.closest?.("#lists .deeds button") && (aimedAt = performance.now()));
document.addEventListener("click", () => (aimedAt = -Infinity));
document.body.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "lists" || !detail.shouldSwap || performance.now() - aimedAt > STEADY_MS) return;
  detail.shouldSwap = false;
  setTimeout(() => document.body.dispatchEvent(new Event("changed")), STEADY_MS);
});

showButton();
