// The state of a review, what can be done to it, and how it is shown.

import { groupOf, marked, moved } from "./edits.js";
import { finish, save } from "./saving.js";
import { drawRival, drawStrips, middle } from "./strips.js";
import { view } from "./viewer.js";

export const state = {
  frames: {},
  groups: [],
  cursor: null, // a frame's key
  selection: new Set(),
  mode: "photo",
  comparing: false, // with the closest other group
  past: [],
  future: [],
};

const element = (selector) => document.querySelector(selector);
const current = () => groupOf(state.groups, state.cursor);
const chosen = () => (state.selection.size ? [...state.selection] : [state.cursor]);

function rival() {
  const other = groupOf(state.groups, current().lookalike);
  return other === current() ? undefined : other;
}

export function goTo(key) {
  if (!current()?.frames.includes(key)) state.comparing = false;
  state.cursor = key;
}

function stepGroup(by) {
  const group = state.groups[state.groups.indexOf(current()) + by];
  if (group) goTo(middle(group.frames));
}

function stepFrame(by) {
  const { frames } = current();
  goTo(frames[frames.indexOf(state.cursor) + by] ?? state.cursor);
  setMode("photo");
}

function setMode(mode) {
  state.mode = mode;
  state.comparing &&= mode !== "photo";
}

function edit(groups) {
  if (groups === state.groups) return;
  state.past.push({ groups: state.groups, cursor: state.cursor });
  Object.assign(state, { groups, future: [], comparing: false });
  save(groups);
}

function travel(from, to) {
  if (!from.length) return;
  to.push({ groups: state.groups, cursor: state.cursor });
  Object.assign(state, from.pop(), { comparing: false });
  state.selection.clear();
  save(state.groups);
}

export function move(keys, target) {
  edit(moved(state.groups, keys, target, state.frames));
  state.selection.clear();
  goTo(keys[0]);
}

export const actions = {
  up: () => stepGroup(-1),
  down: () => stepGroup(1),
  left: () => stepFrame(-1),
  right: () => stepFrame(1),
  select: () => state.selection.delete(state.cursor) || state.selection.add(state.cursor),
  selectGroup: () => current().frames.forEach((key) => state.selection.add(key)),
  selectNone: () => state.selection.clear(),
  move: () => move(chosen(), current()),
  split: () => move(chosen()),
  join: () => rival() && move(rival().frames, current()),
  mark: () => edit(marked(state.groups, current(), current().review ? "" : "confirmed")),
  confirm() {
    if (!current().review) actions.mark();
    const later = state.groups.slice(state.groups.indexOf(current()));
    const next = [...later, ...state.groups].find((group) => !group.review);
    if (next) goTo(middle(next.frames));
  },
  undo: () => travel(state.past, state.future),
  redo: () => travel(state.future, state.past),
  photo: () => setMode("photo"),
  blink: () => setMode("blink"),
  fused: () => setMode("fused"),
  compare() {
    state.comparing = !state.comparing && Boolean(rival());
    if (state.comparing && state.mode === "photo") setMode("blink");
  },
  async finish() {
    if (!(await finish())) return;
    for (const part of document.querySelectorAll("header, main, footer")) part.hidden = true;
    element("#finished").hidden = false;
  },
};

/** The frames to blink or fuse: two groups' likest exposures, the selection, or the group. */
function framesInView() {
  if (state.mode === "photo") return [state.cursor];
  if (state.comparing) {
    const brightness = (key) => state.frames[key].brightness ?? 0;
    const gap = (key) => Math.abs(brightness(key) - brightness(state.cursor));
    return [state.cursor, rival().frames.toSorted((a, b) => gap(a) - gap(b))[0]];
  }
  return state.selection.size > 1 ? [...state.selection] : current().frames;
}

export function draw() {
  const { groups, frames, mode } = state;
  drawStrips(state);
  view(mode, framesInView(), middle(current().frames), frames);
  drawRival(rival(), frames);

  const reviewed = groups.filter((group) => group.review).length;
  Object.assign(element("#progress"), { max: groups.length, value: reviewed });
  element("#tally").textContent = `${reviewed} of ${groups.length} groups reviewed`;
  element("[data-do=undo]").disabled = !state.past.length;
  element("[data-do=redo]").disabled = !state.future.length;
  element("[data-do=compare]").ariaPressed = state.comparing;
  for (const tab of element(".tabs").children) tab.ariaPressed = tab.dataset.do === mode;
}
