// Loads the groups, and turns keys, clicks and drags into the actions of actions.js.

import { canGather, canMove, gather, goTo, move, offers, tick, tickRange, views } from "./actions.js";
import { draw } from "./draw.js";
import { ask, watch } from "./saving.js";
import { groupOf, opening, selected, state } from "./state.js";

const KEYS = {
  arrowup: "up", arrowdown: "down", arrowleft: "left", arrowright: "right",
  enter: "confirm", u: "reopen", r: "reject", x: "exclude",
  " ": "select", a: "selectGroup", escape: "selectNone",
  m: "move", s: "split", j: "join", z: "undo", y: "redo",
  p: "photo", b: "blink", f: "fused", c: "compare", "+": "zoomIn", "=": "zoomIn", "-": "zoomOut",
};
const COMMANDS = { z: "undo", y: "redo", enter: "finish" }; // with Control, or Command on a Mac
// These go on while a key is held, and count both clicks of a double click.
const REPEATING = ["up", "down", "left", "right", "undo", "redo", "zoomIn", "zoomOut"];

let dragged = [];

function act(name) {
  const before = [state.cursor, state.groups];
  (views[name] ?? offers()[name]?.[1])?.();
  draw();
  if (state.cursor === before[0] && state.groups === before[1]) return;
  const strip = document.querySelector(".strip.current");
  for (const part of [strip.closest(".finding"), strip]) part?.scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  const name = command ? COMMANDS[key] : KEYS[key];
  const forButton = !command && event.target.matches("button, summary") && ["enter", " "].includes(key);
  if (!name || event.altKey || (forButton && !event.repeat) || state.finished) return;
  event.preventDefault();
  if (event.repeat && !REPEATING.includes(name)) return;
  event.target.closest("button, summary")?.blur(); // Enter is the page's again
  act(key === "z" && event.shiftKey ? "redo" : name);
}

function onClick(event) {
  const [button, frame, strip] = ["[data-do]", ".frame", ".strip"].map((selector) =>
    event.target.closest(selector),
  );
  const name = button?.dataset.do;
  if (event.detail) event.target.closest("button, summary")?.blur(); // Enter is the page's again
  if (event.detail > 1 && !REPEATING.includes(name)) return;
  if (frame && event.shiftKey) tickRange(frame.dataset.key);
  else if (frame && (button || event.ctrlKey || event.metaKey)) tick(frame.dataset.key);
  else if (frame) goTo(frame.dataset.key);
  else if (strip && !strip.matches(".current")) goTo(strip.dataset.key);
  act(frame ? undefined : name);
}

function onDragStart(event) {
  const key = event.target.closest?.("[data-key]")?.dataset.key;
  if (!key || state.stopped) return event.preventDefault();
  if (event.target.matches(".frame")) dragged = state.selection.has(key) ? selected() : [key];
  else dragged = groupOf(state.groups, key).frames;
  event.dataTransfer.setData("application/x-frames", key); // Safari starts no drag without data
  document.body.classList.add("dragging");
}

/** The group under the pointer, or the box for a new one, is marked if it can take the frames. */
function onDragOver(event) {
  const target = dragged.length ? event.target.closest?.(".strip, #new-group") : null;
  const group = groupOf(state.groups, target?.dataset.key);
  document.querySelector(".target")?.classList.remove("target");
  if (!target || !(group ? canMove(dragged, group) : canGather(dragged))) return;
  target.classList.add("target");
  event.preventDefault();
}

function onDragEnd() {
  dragged = [];
  document.querySelector(".target")?.classList.remove("target");
  document.body.classList.remove("dragging");
}

function onDrop(event) {
  event.preventDefault();
  const key = document.querySelector(".target").dataset.key;
  if (key) move(dragged, groupOf(state.groups, key));
  else gather(dragged);
  onDragEnd(); // the dragged element may be gone before it hears of the end
  draw();
}

try {
  const { title, revision, frames, groups, findings } = await (await ask("shoot")).json();
  Object.assign(state, { revision, frames, groups, saved: groups, findings });
  state.cursor = opening(groups[0]);
  document.title = `${title} · hdrgroup ${findings ? "audit" : "review"}`;
  document.body.classList.toggle("audit", Boolean(findings));
  document.getElementById("title").textContent = title;
  draw();
  watch();
  addEventListener("news", draw);
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  addEventListener("dragstart", onDragStart);
  addEventListener("dragenter", onDragOver);
  addEventListener("dragover", onDragOver);
  addEventListener("dragend", onDragEnd);
  addEventListener("drop", onDrop);
} catch (error) {
  document.getElementById("problem").hidden = false;
  document.getElementById("problem").textContent = error.message;
}
