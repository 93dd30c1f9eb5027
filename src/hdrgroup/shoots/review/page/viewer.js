// The large picture: one photo, a blink between several, or their fusion.

const BLINK_MILLISECONDS = 450;
const HINTS = {
  photo: "",
  blink: "Exposures are evened out, so that movement stands out",
  fused: "Not aligned: what moved leaves a ghost",
};

let showing;
let timer;

async function picture(source, caption) {
  const image = Object.assign(new Image(), { fetchPriority: "high", src: source, alt: caption });
  await image.decode();
  return image;
}

/** Show the frames `keys`, turned the same way up as the frame `like`. */
export async function view(mode, keys, like, frames) {
  const name = (key) => frames[key].names.join(" + ");
  const kind = mode === "blink" ? "level" : "photo";
  const wanted =
    mode === "fused"
      ? [[`fused/${like}/${keys.join("/")}`, keys[1] ? `${keys.length} frames, fused` : name(keys[0])]]
      : keys.map((key) => [`${kind}/${like}/${key}`, name(key)]);
  if (showing === String(wanted)) return;
  const mine = (showing = String(wanted));

  const stage = document.getElementById("stage");
  document.getElementById("hint").textContent = HINTS[mode];
  clearInterval(timer);
  stage.classList.add("waiting");
  const results = await Promise.allSettled(wanted.map((entry) => picture(...entry)));
  if (showing !== mine) return;

  const images = results.flatMap((result) => result.value ?? []);
  let turn = 0;
  const step = () => {
    const image = images[turn++ % images.length];
    stage.replaceChildren(image ?? "This cannot be read");
    document.getElementById("caption").textContent = image?.alt ?? wanted[0][1];
  };
  stage.classList.remove("waiting");
  step();
  clearInterval(timer);
  if (images.length > 1) timer = setInterval(step, BLINK_MILLISECONDS);
}
