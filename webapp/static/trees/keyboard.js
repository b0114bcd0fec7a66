// The editor by keyboard. A letter presses the button that names it; arrows and numbers choose words.

import { element } from "../html.js";
import { letterOf } from "../keys.js";
import { _ } from "../words.js";

const press = (name) => document.querySelector(`[data-do=${name}]`).click();

export function watchKeys({ cursor, point, attach, settle, words, isRightToLeft }) {
  function move(place) {
    if (cursor.aimed === null) point(place);
    else point(cursor.selected, { aimed: Math.max(0, Math.min(words().length - 1, place)), isPicked: true });
  }

  // A number is taken as soon as no further digit could follow it.
  function typeNumber(typed) {
    const { sentence } = words()[cursor.selected];
    const own = words().filter((word) => word.sentence === sentence);
    const head = own[typed - 1];
    if (typed === "0") press("root");
    else if (!head) point(cursor.selected, { said: _("There is no word %(number)s.", { number: typed }) });
    else if (typed * 10 > own.length) attach(cursor.selected, head.place);
    else point(cursor.selected, { aimed: head.place, typed, isPicked: true });
  }

  function actionFor(event) {
    const letter = letterOf(event);
    const isTyping = event.target.matches("input, textarea");
    if (event.ctrlKey || event.metaKey) {
      const name = event.key === "Enter" ? "finish" : !isTyping && { z: event.shiftKey ? "redo" : "undo", y: "redo" }[letter];
      return name && (() => (name === "finish" && event.repeat) || press(name));
    }
    if (event.key === "Escape") return () => (element("canvas").focus(), point(cursor.selected));
    if (isTyping) return null;
    if (/^\d$/.test(letter)) return () => typeNumber(cursor.typed + letter);
    const button = document.querySelector(`[data-key="${event.shiftKey ? letter?.toUpperCase() : letter}"]`);
    if (button) return () => button.click();
    if (cursor.typed && /^(Arrow(Left|Right)|Home|End)$/.test(event.key)) settle();
    const [at, onward] = [cursor.aimed ?? cursor.selected, isRightToLeft() ? -1 : 1];
    const erase = () => (cursor.aimed === null ? press("detach") : point(cursor.selected));
    return {
      ArrowRight: () => move(at + onward),
      ArrowLeft: () => move(at - onward),
      Home: () => move(0),
      End: () => move(words().length - 1),
      Enter: cursor.aimed !== null && (() => attach(cursor.selected, cursor.aimed)),
      Delete: erase,
      Backspace: erase,
    }[event.key];
  }

  document.addEventListener("keydown", (event) => {
    if (!words().length && (event.ctrlKey || event.metaKey) && letterOf(event) === "z" && element("back")?.offsetParent) element("back").click();
    else act(event);
  });

  function act(event) {
    const action = words().length && !event.altKey && actionFor(event);
    if (!action) return;
    event.preventDefault();
    // Or a stray Enter would press whichever button was last clicked.
    if (!event.target.matches("input, textarea")) element("canvas").focus({ preventScroll: true });
    action();
  }
}
