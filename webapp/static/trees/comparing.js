// The reviewer's page: each person's tree, all scrolling together.

import { start } from "../device.js";
import { drawDifferences, wordsIn } from "./differences.js";

const boxes = start.drawings.map(({ conllu, differences }) => drawDifferences(wordsIn(conllu), differences, start.direction));
document.querySelectorAll(".version").forEach((version, place) => version.append(boxes[place]));

const offsetOf = (box, word) => word.getBoundingClientRect().left - box.getBoundingClientRect().left - box.clientWidth / 2;
for (const box of boxes) {
  const first = box.querySelector(".word.wrong");
  if (first) box.scrollLeft += offsetOf(box, first);
  const follow = () => boxes.forEach((other) => other !== box && (other.scrollLeft = box.scrollLeft));
  for (const kind of ["pointerenter", "touchstart", "focus"]) box.addEventListener(kind, () => boxes.forEach((other) => (other.onscroll = other === box ? follow : null)));
}
