// The labelling page. The next messages are already here, so an answer never waits for the network.

import { Outbox } from "./outbox.js";

const REFILL_AT = 4;
const LOOK_AGAIN_MS = 4000;
const RENEW_AFTER_LEAVING_MS = 3000;
const LONG_MESSAGE = 200;

const element = (id) => document.getElementById(id);
const start = JSON.parse(element("start").textContent);
// Leases are renewed early, and the page pauses before they can have run out.
const RENEW_MS = start.leaseSeconds * 200;
const PAUSE_MS = start.leaseSeconds * 900;

const history = [];
let hand = [];
let labelled = start.labelled;
let renewedAt = Date.now();
let isDrained = false; // the server had no more to give when last asked
let isPaused = false;
let isRenewalDue = false;
let trouble = null;

const outbox = new Outbox({
  url: start.url,
  user: start.user,
  wantsItems: () => !isPaused && (isRenewalDue || (hand.length <= REFILL_AT && !isDrained)),
  onReply: receive,
  onTrouble(kind) {
    trouble = kind;
    render();
  },
});

function receive({ items, refused }) {
  trouble = refused.length || trouble === "refused" ? "refused" : null;
  if (items && !isPaused) {
    const leased = new Set(items.map((item) => item.id));
    // What is on screen stays, and so does what an undo has just brought back.
    const kept = hand.filter((item, place) => place === 0 || item.isBack || leased.has(item.id));
    const isNew = ({ id }) => !outbox.settles(id) && !kept.some((item) => item.id === id);
    hand = [...kept, ...items.filter(isNew)];
    isDrained = items.length <= REFILL_AT;
    [renewedAt, isRenewalDue] = [Date.now(), false];
  }
  render();
}

function answer(action, label, title) {
  if (pauseIfAway() || !hand.length) return;
  const item = hand.shift();
  isRenewalDue ||= Date.now() - renewedAt > RENEW_MS;
  history.push({ item, answer: outbox.add({ item: item.id, action, label }) });
  labelled += action === "label";
  element("last").textContent = title;
  render();
}

function undo() {
  const { item, answer } = history.pop();
  hand.unshift({ ...item, isBack: true });
  outbox.add({ item: item.id, action: "undo", undoes: answer.token });
  labelled -= answer.action === "label";
  element("last").textContent = "Undone";
  render();
}

// With no network there is nothing to resume with, so the messages in hand stay.
function pauseIfAway() {
  if (hand.length && !trouble && Date.now() - renewedAt > PAUSE_MS) {
    [hand, isPaused] = [[], true];
    render();
  }
  return isPaused;
}

function lookAgain() {
  isDrained = false;
  outbox.send();
}

function troubleText() {
  const waiting = outbox.answers.length;
  const unsent = waiting ? `Answers kept on this device: ${waiting}.` : "";
  return {
    unreachable: `No connection. Trying again. ${unsent}`,
    signedOut: `You are signed out. Reload to sign in again. ${unsent}`,
    refused: "An answer was not accepted: the project’s labels have changed. Reload this page.",
  }[trouble];
}

let shown = null;
let wasDrained = false;

function render() {
  const item = hand[0] ?? null;
  // Looking again must not make the page flicker between two notices.
  wasDrained = isDrained || (wasDrained && !item);
  const state = isPaused ? "paused" : item ? "asking" : wasDrained ? "finished" : "fetching";
  for (const id of ["asking", "fetching", "finished", "paused"]) element(id).hidden = id !== state;
  if (item && item !== shown) {
    Object.assign(element("message"), { textContent: item.text, dir: item.direction });
    element("message").classList.toggle("long", item.text.length > LONG_MESSAGE);
    element("translation").textContent = item.translation;
    element("stage").scrollTop = 0;
  }
  shown = item;
  for (const button of document.querySelectorAll(".choice, #skip")) button.disabled = !item;
  element("undo").disabled = !history.length || isPaused;
  element("count").textContent = labelled;
  Object.assign(element("trouble"), { hidden: !trouble, textContent: troubleText() ?? "" });
}

// The second half of a double tap would answer a message that nobody has read.
function onTap(button, action) {
  button.addEventListener("click", (event) => event.detail < 2 && action());
}

for (const button of document.querySelectorAll(".choice")) {
  const title = button.querySelector("strong").textContent;
  onTap(button, () => answer("label", button.dataset.label, `Last: ${title}`));
}
onTap(element("skip"), () => answer("skip", "", "Skipped"));
element("undo").addEventListener("click", undo);
element("resume").addEventListener("click", () => {
  [isPaused, wasDrained] = [false, false];
  lookAgain();
  render();
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // On AZERTY and non-Latin layouts, go by the key's place when its character is no use.
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key : event.code.match(/^(?:Digit|Key)(.)$/)?.[1];
  if (key) document.querySelector(`[data-key="${key.toLowerCase()}"]`)?.click();
});

setInterval(() => {
  if (!pauseIfAway() && isDrained && !document.hidden) lookAgain();
}, LOOK_AGAIN_MS);

// A page that closes gives its messages back. A reloaded one, or another tab, then holds on to them.
const tabs = new BroadcastChannel(start.url);
function renewSoon() {
  setTimeout(() => {
    isRenewalDue = true;
    outbox.send();
  }, RENEW_AFTER_LEAVING_MS);
}
addEventListener("pagehide", () => {
  if (outbox.answers.length) return;
  outbox.post({ leaving: true });
  tabs.postMessage("left");
});
tabs.onmessage = renewSoon;
addEventListener("pageshow", renewSoon);

receive(start);
outbox.send();
