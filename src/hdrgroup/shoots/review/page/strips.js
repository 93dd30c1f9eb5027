// Draws the filmstrips. A group that has not changed keeps its element, and so its pictures.

import { isChecked } from "./edits.js";
import { counted, firstOf, frameName, groupName, middle, pathOf, state, usualLabel } from "./state.js";

const MARKS = { edited: "Edited, not yet confirmed", confirmed: "✓ Confirmed", corrected: "✓ Corrected" };

const drawn = new WeakMap();

export const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export function drawFrames(keys, urgent = false) {
  // In an audit, frames whose label is not the group's commonest say what theirs is.
  const usual = keys.length && usualLabel(keys);
  return keys.map((key) => {
    const element = copyOf("frame");
    if (state.frames[key].label !== usual) element.dataset.from = state.frames[key].label;
    const { names } = state.frames[key];
    element.dataset.key = key;
    element.title = names.join("\n");
    const name = frameName(key) + (names[1] ? " +RAW" : "");
    element.querySelector("figcaption").textContent = name;
    const image = element.querySelector("img");
    if (urgent) Object.assign(image, { loading: "eager", fetchPriority: "high" });
    image.onerror = () => (image.alt = "Unreadable");
    image.src = `thumbnail/${middle(keys)}/${key}`;
    return element;
  });
}

function drawStrip(group) {
  const element = copyOf("strip");
  const write = (selector, text) => (element.querySelector(selector).textContent = text);
  const { confidence, review, frames: keys } = group;
  element.dataset.key = middle(keys);
  element.classList.toggle("checked", isChecked(group));
  element.classList.toggle("excluded", Boolean(group.excluded));
  const folders = pathOf(firstOf(group)).split("/").slice(0, -1);
  write("h2", groupName(group));
  write(".count", counted(keys.length, "frame") + (folders.length ? ` in ${folders.join("/")}` : ""));
  write(".mark", state.findings ? (group.excluded ? "Excluded" : "") : (MARKS[review] ?? ""));
  if (typeof confidence === "number") {
    write(".confidence", `${Math.min(Math.floor(confidence * 1000), 999) / 10}% sure`);
    const level = confidence < 0.7 ? "low" : confidence < 0.98 ? "fair" : "high";
    element.querySelector(".confidence").classList.add(level);
  }
  element.querySelector(".frames").append(...drawFrames(keys));
  return element;
}

/** Make the list hold these groups, moving no element that is in its place. */
export function drawStrips(list, groups) {
  for (const group of groups) if (!drawn.has(group)) drawn.set(group, drawStrip(group));
  const wanted = new Set(groups.map((group) => drawn.get(group)));
  for (const strip of [...list.children]) if (!wanted.has(strip)) strip.remove();
  let next = list.firstElementChild;
  for (const strip of wanted) {
    if (strip === next) next = next.nextElementSibling;
    else list.insertBefore(strip, next);
  }
}

export function highlight() {
  const { cursor, selection, missing, replaced } = state;
  for (const frame of document.querySelectorAll(".frame")) {
    const { key } = frame.dataset;
    const image = frame.firstElementChild;
    const away = missing.has(key) || replaced.has(key);
    if (frame.matches(".missing, .replaced") && !away) image.src += `?${Date.now()}`; // it is back
    frame.classList.toggle("current", key === cursor);
    frame.classList.toggle("selected", selection.has(key));
    frame.classList.toggle("missing", missing.has(key));
    frame.classList.toggle("replaced", replaced.has(key));
  }
  const strip = document.querySelector(".strip .frame.current").closest(".strip");
  for (const old of document.querySelectorAll(".strip.current")) old.classList.remove("current");
  strip.classList.add("current");
}
