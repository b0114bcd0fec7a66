// On every page: looks after what this phone holds, which several people may share.

import { element, html } from "./html.js";
import { forgetCopies, keepCopy } from "./offline.js";
import { Outbox } from "./outbox.js";
import { Shelf } from "./storage.js";
import { _ } from "./words.js";

const YEAR = 365 * 24 * 3600;

export const start = JSON.parse(element("start")?.textContent ?? "null");
export const isSignedIn = () => document.body.dataset.user === `${start.user}`;

const tabs = new BroadcastChannel("user");
const couriers = new Map();

// Whether what was stored under this name, a user and then a path, may stay on the phone.
// A copy of a page may be older than the projects that its user has joined since.
function isAllowed(name) {
  const { user, projects, isCopy } = document.body.dataset;
  const project = name.match(/\/projects\/(\d+)\//)?.[1];
  return name.startsWith(`${user} `) && (!project || isCopy !== undefined || projects.split(" ").includes(project));
}

// Texts go, and work stays: a tree that was begun is handed in as far as it got.
function clearTheRest() {
  for (const shelf of [new Shelf("hand"), new Shelf("draft")]) {
    for (const [name, { sender, answer }] of shelf.entries().filter(([name]) => !isAllowed(name))) {
      shelf.remove(name);
      if (answer) courierFor(sender).keep(answer);
    }
  }
  return forgetCopies(isAllowed);
}

function courierFor(sender) {
  const name = `${sender.user} ${sender.url}`;
  if (!couriers.has(name)) couriers.set(name, new Outbox(sender, { onReply: showUnsent, onTrouble: showUnsent }));
  return couriers.get(name);
}

// The answers of this page's own desk are its hand's to send.
function sendWhatWaits() {
  const latestFirst = new Shelf("outbox").all().sort((one, other) => other.order - one.order);
  for (const { sender } of latestFirst) {
    if (!(start && isSignedIn() && sender.user === start.user && sender.url === start.url)) courierFor(sender);
  }
  for (const courier of couriers.values()) courier.send();
  showUnsent();
}

function showUnsent() {
  const count = [...couriers.values()].reduce((sum, courier) => sum + courier.answers.length, 0);
  const textContent = _("Earlier answers on this device, not sent yet: %(count)s", { count });
  Object.assign(element("waiting-answers"), { hidden: !count, textContent });
}

// Whoever sees this page next must find no texts on it, even with no network to fetch another.
function leave() {
  const onward = element("sign-out").dataset.onward;
  document.body.dataset.user = "";
  for (const part of document.querySelectorAll("body > :not(main), main > :not(#waiting-answers)")) part.remove();
  document.querySelector("main").append(html("h1", {}, _("You are signed out.")), html("a", { href: onward }, _("Sign in")));
  return onward;
}

async function goIfReachable(url) {
  const response = await fetch(url).catch(() => null);
  if (response?.ok) location.replace(url);
}

element("sign-out")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  document.cookie = `signed_out=1; path=/; max-age=${YEAR}; samesite=lax`; // the server acts on it when it next hears from us
  const onward = leave();
  tabs.postMessage("");
  await clearTheRest();
  sendWhatWaits();
  goIfReachable(onward);
});

const { user } = document.body.dataset; // missing on an error page that knows of no request
if (user !== undefined) {
  tabs.postMessage(user);
  tabs.onmessage = ({ data }) => document.body.dataset.user && data !== user && leave();
  if ("isKept" in document.body.dataset) keepCopy(user);
  clearTheRest();
  sendWhatWaits();
}
