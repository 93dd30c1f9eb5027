// Draws an audit: for each finding, the labels beside the proposal, which can be edited.

import { counted, state } from "./state.js";
import { copyOf, drawFrames, drawStrips } from "./strips.js";

const MARKS = {
  "": "",
  edited: "Edited, not yet accepted",
  accepted: "✓ Accepted",
  rejected: "✓ The labels stand",
};

const drawn = new Map();

function drawFinding({ rank, summary, strength, labels }) {
  const element = copyOf("finding");
  element.querySelector("h2").textContent = `Finding ${rank}: ${summary}`;
  element.querySelector(".strength").textContent = strength;
  for (const [id, keys] of labels) {
    const label = copyOf("label");
    label.querySelector("h2").textContent = id;
    label.querySelector(".count").textContent = counted(keys.length, "frame");
    label.querySelector(".frames").append(...drawFrames(keys));
    element.querySelector(".labels").append(label);
  }
  return element;
}

export function drawFindings(list) {
  for (const [id, groups] of Map.groupBy(state.groups, (group) => group.finding)) {
    if (!drawn.has(id)) drawn.set(id, list.appendChild(drawFinding(state.findings[id])));
    const element = drawn.get(id);
    element.dataset.review = groups[0].review;
    element.querySelector(".mark").textContent = MARKS[groups[0].review];
    drawStrips(element.querySelector(".proposal"), groups);
  }
}
