// Talks to the server. Saves go one at a time, and the latest groups win.

let revision;
let unsaved = null;
let queue = Promise.resolve();

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("hdrgroup review is no longer running: start it again");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function complain(text) {
  const problem = document.getElementById("problem");
  problem.textContent = text;
  problem.hidden = !text;
}

export async function load() {
  const shoot = await (await ask("shoot")).json();
  revision = shoot.revision;
  return shoot;
}

async function flush() {
  const groups = unsaved;
  if (!groups) return;
  const status = document.getElementById("saved");
  try {
    const body = JSON.stringify({ revision, groups });
    revision = await (await ask("shoot", { method: "POST", body })).text();
    if (unsaved === groups) [unsaved, status.textContent] = [null, "Saved"];
    complain("");
  } catch (error) {
    status.textContent = "Not saved";
    complain(`Not saved. ${error.message}`);
  }
}

export function save(groups) {
  unsaved = groups;
  document.getElementById("saved").textContent = "Saving…";
  queue = queue.then(flush);
}

/** Stop the server, and say so, unless something could not be saved. */
export async function finish() {
  await (queue = queue.then(flush));
  if (!unsaved) await ask("finish", { method: "POST" }).catch(() => {}); // it may be gone already
  return !unsaved;
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
