// Dragging a word onto its head. A finger drags only the selected word, so that the rest still scroll.

import { svg } from "./drawing.js";

const SLACK = 8;
const EDGE = 40;

export function watchDrags(canvas, onDrop) {
  let drag = null;
  let hasJustDropped = false;

  function wordUnder({ clientX, clientY }) {
    const { top, bottom } = canvas.getBoundingClientRect();
    const holds = ({ left, right }) => left <= clientX && clientX < right && top <= clientY && clientY <= bottom;
    return [...canvas.querySelectorAll(".word")].find((word) => holds(word.firstChild.getBoundingClientRect()));
  }

  function follow() {
    if (!drag?.line) return;
    const { left, right } = canvas.getBoundingClientRect();
    const { clientX, clientY } = drag.pointer;
    canvas.scrollLeft += (Math.max(0, clientX - right + EDGE) - Math.max(0, left + EDGE - clientX)) / 3;
    const { x, y, width } = drag.word.firstChild.getBBox();
    const end = new DOMPoint(clientX, clientY).matrixTransform(drag.line.getScreenCTM()?.inverse());
    drag.line.setAttribute("d", `M${x + width / 2} ${y}Q${(x + width / 2 + end.x) / 2} ${y - 70} ${end.x} ${end.y}`);
    canvas.querySelector(".aimed")?.classList.remove("aimed");
    wordUnder(drag.pointer)?.classList.add("aimed");
    requestAnimationFrame(follow);
  }

  function end(event) {
    const { word, line } = drag ?? {};
    drag = null;
    if (!line) return;
    line.remove();
    canvas.querySelector(".aimed")?.classList.remove("aimed");
    const head = event.type === "pointerup" && wordUnder(event);
    hasJustDropped = head !== word; // a shaky tap is still a tap
    if (head && head !== word) onDrop(Number(word.dataset.place), Number(head.dataset.place));
  }

  canvas.addEventListener("pointerdown", (event) => {
    const word = event.target.closest(event.pointerType === "touch" ? ".word.selected" : ".word");
    drag = word && event.button === 0 ? { word, origin: event } : null;
    hasJustDropped = false;
  });
  addEventListener("pointermove", (event) => {
    if (!drag) return;
    drag.pointer = event;
    if (drag.line || Math.hypot(event.clientX - drag.origin.clientX, event.clientY - drag.origin.clientY) < SLACK) return;
    drag.line = canvas.firstChild.appendChild(svg("path", { class: "dragged" }));
    follow();
  });
  canvas.addEventListener("touchmove", (event) => drag && event.cancelable && event.preventDefault(), { passive: false });
  canvas.addEventListener("click", (event) => hasJustDropped && event.stopPropagation(), { capture: true });
  addEventListener("pointerup", end);
  addEventListener("pointercancel", end);
}
