// Loads the shoot, and turns keys, clicks and drags into the actions of review.js.

import { groupOf } from "./edits.js";
import { actions, draw, goTo, move, state } from "./review.js";
import { complain, load } from "./saving.js";
import { middle } from "./strips.js";

const KEYS = {
  arrowup: "up", arrowdown: "down", arrowleft: "left", arrowright: "right",
  enter: "confirm", " ": "select", a: "selectGroup", escape: "selectNone",
  m: "move", s: "split", j: "join", z: "undo", y: "redo",
  p: "photo", b: "blink", f: "fused", c: "compare",
};

let dragged = [];

function act(name) {
  actions[name]?.();
  draw();
  document.querySelector(".strip.current").scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const forBrowser = event.altKey || ((event.ctrlKey || event.metaKey) && !["z", "y"].includes(key));
  const forButton = event.target.matches("button") && ["enter", " "].includes(key);
  if (!KEYS[key] || forBrowser || forButton || document.querySelector("main").hidden) return;
  event.preventDefault();
  act(key === "z" && event.shiftKey ? "redo" : KEYS[key]);
}

function onClick(event) {
  const [button, frame, strip] = ["[data-do]", ".frame", ".strip"].map((selector) =>
    event.target.closest(selector),
  );
  if (frame) goTo(frame.dataset.key);
  else if (strip && !strip.matches(".current")) goTo(strip.dataset.key);
  if (event.detail) button?.blur(); // after the mouse, Enter and Space are the page's again
  if (button) act(button.dataset.do);
  else if (frame && (event.shiftKey || event.ctrlKey || event.metaKey)) act("select");
  else if (frame || strip) act();
}

function onDragStart({ target, dataTransfer }) {
  const key = target.closest?.("[data-key]")?.dataset.key;
  if (!key) return;
  if (target.matches(".frame")) dragged = state.selection.has(key) ? [...state.selection] : [key];
  else dragged = groupOf(state.groups, key).frames;
  dataTransfer.setData("application/x-frames", key); // Safari starts no drag without data
  document.body.classList.add("dragging");
}

function aim(target) {
  document.querySelector(".target")?.classList.remove("target");
  target?.classList.add("target");
}

function onDragOver(event) {
  const target = dragged.length ? event.target.closest(".strip, #new-group") : null;
  aim(target);
  if (target) event.preventDefault();
}

function onDragEnd() {
  dragged = [];
  aim(null);
  document.body.classList.remove("dragging");
}

function onDrop(event) {
  event.preventDefault();
  move(dragged, groupOf(state.groups, event.target.closest(".strip")?.dataset.key));
  onDragEnd(); // the dragged element may be gone before it hears of the end
  act();
}

try {
  const { title, frames, groups } = await load();
  Object.assign(state, { frames, groups, cursor: middle(groups[0].frames) });
  document.title = `${title} · hdrgroup review`;
  document.getElementById("title").textContent = title;
  draw();
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  addEventListener("dragstart", onDragStart);
  addEventListener("dragover", onDragOver);
  addEventListener("dragend", onDragEnd);
  addEventListener("drop", onDrop);
} catch (error) {
  complain(error.message);
}
