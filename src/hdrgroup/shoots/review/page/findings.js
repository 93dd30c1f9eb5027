// Draws an audit: for each finding, the labels beside the proposal, which can be edited.

import { state } from "./state.js";
import { copyOf, drawGroup, drawStrips, write } from "./strips.js";

const MARKS = { edited: "Edited, not yet accepted", accepted: "✓ Accepted", rejected: "✓ The labels stand" };

const drawn = new Map();

function drawFinding({ rank, summary, strength, labels }) {
  const element = copyOf("finding");
  write("h2", `Finding ${rank}: ${summary}`, element);
  write(".strength", strength, element);
  element.querySelector(".labels").append(...labels.map(([id, keys]) => drawGroup(id, keys)));
  return element;
}

export function drawFindings(list) {
  for (const [id, groups] of Map.groupBy(state.groups, (group) => group.finding)) {
    if (!drawn.has(id)) drawn.set(id, list.appendChild(drawFinding(state.findings[id])));
    const element = drawn.get(id);
    element.dataset.review = groups[0].review;
    write(".mark", MARKS[groups[0].review] ?? "", element);
    drawStrips(element.querySelector(".proposal"), groups);
  }
}
