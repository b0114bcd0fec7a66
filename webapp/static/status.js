// What every desk says about itself: its state, what is unsent, and any trouble.

import { element } from "./html.js";
import { _ } from "./words.js";

const STATES = ["asking", "fetching", "finished", "paused"];
const TROUBLES = {
  unreachable: _("No connection. Carry on: your answers are kept, and will be sent."),
  signedOut: _("You are signed out. Reload this page to sign in again."),
  removed: _("You are no longer in this project."),
};

// Rewriting a live region with the same words would make a screen reader repeat them.
function say(id, text) {
  if (element(id) && element(id).textContent !== `${text}`) element(id).textContent = text;
}

export function showStatus({ outbox, items, done, remark, current }, state, trouble) {
  const count = outbox.answers.length;
  for (const id of STATES) element(id).hidden = id !== state;
  element("practice").hidden = !current?.practice;
  element("unsent").classList.toggle("behind", Boolean(count && trouble));
  say("unsent", count ? _("Unsent: %(count)s", { count }) : _("All sent"));
  say("count", done);
  say("held", items.length);
  say("trouble", outbox.isStored || !trouble ? (TROUBLES[trouble] ?? remark) : _("This browser cannot store your answers. Keep this page open until they are sent."));
}
