// Draws the filmstrips. A group that has not changed keeps its element, and so its pictures.

const MARKS = { "": "Confirm", confirmed: "✓ Confirmed", corrected: "✓ Corrected" };

const drawn = new WeakMap();
let drawnRival = null;

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const baseName = (name) => name.split("/").at(-1);

/** The frame that stands for a group, and that decides which way up its pictures are. */
export const middle = (keys) => keys[keys.length >> 1];

function drawFrames(group, frames) {
  return group.frames.map((key) => {
    const element = copyOf("frame");
    const [name, ...partners] = frames[key].names;
    element.dataset.key = key;
    element.title = frames[key].names.join("\n");
    element.querySelector("figcaption").textContent = baseName(name) + (partners[0] ? " +RAW" : "");
    const image = element.querySelector("img");
    image.onerror = () => (image.alt = "Unreadable");
    image.src = `thumbnail/${middle(group.frames)}/${key}`;
    return element;
  });
}

function drawStrip(group, frames) {
  const element = copyOf("strip");
  const write = (selector, text) => (element.querySelector(selector).textContent = text);
  const { confidence, review, frames: keys } = group;
  element.dataset.key = middle(keys);
  element.classList.toggle("reviewed", review !== "");
  const folders = keys.map((key) => frames[key].names[0]).sort()[0].split("/");
  write("h2", folders.pop());
  const count = keys.length === 1 ? "1 frame" : `${keys.length} frames`;
  write(".count", folders.length ? `${count} in ${folders.join("/")}` : count);
  write("[data-do=mark]", MARKS[review]);
  if (confidence !== null) {
    write(".confidence", `${Math.min(Math.floor(confidence * 1000), 999) / 10}% sure`);
    const level = confidence < 0.7 ? "low" : confidence < 0.98 ? "fair" : "high";
    element.querySelector(".confidence").classList.add(level);
  }
  element.querySelector(".frames").append(...drawFrames(group, frames));
  return element;
}

export function drawRival(group, frames) {
  if (group === drawnRival) return;
  drawnRival = group;
  const panel = document.getElementById("rival");
  const content = group ? drawFrames(group, frames) : ["No other group came close to this one."];
  panel.querySelector(".frames").replaceChildren(...content);
  for (const button of panel.querySelectorAll(".bar button")) button.disabled = !group;
}

export function drawStrips({ groups, frames, cursor, selection }) {
  const list = document.getElementById("strips");
  for (const group of groups) if (!drawn.has(group)) drawn.set(group, drawStrip(group, frames));
  const wanted = new Set(groups.map((group) => drawn.get(group)));
  for (const strip of [...list.children]) if (!wanted.has(strip)) strip.remove();
  let next = list.firstElementChild;
  for (const strip of wanted) {
    if (strip === next) next = next.nextElementSibling;
    else list.insertBefore(strip, next);
  }

  const frame = (key) => list.querySelector(`.frame[data-key="${key}"]`);
  for (const element of list.querySelectorAll(".current, .selected")) {
    element.classList.remove("current", "selected");
  }
  for (const key of selection) frame(key).classList.add("selected");
  for (const element of [frame(cursor), frame(cursor).closest(".strip")]) {
    element.classList.add("current");
  }
}
