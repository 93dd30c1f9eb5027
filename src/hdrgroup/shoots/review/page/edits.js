// Corrections. Each returns new groups and leaves the old ones whole, which is all that undo needs.

export const groupOf = (groups, key) => groups.find((group) => group.frames.includes(key));

export const marked = (groups, target, review) =>
  groups.map((group) => (group === target ? { ...group, review } : group));

/** Move frames into `target`, or with none, into a new group below the first one's old group. */
export function moved(groups, keys, target, frames) {
  const moving = new Set(keys);
  const source = groupOf(groups, keys[0]);
  const unchanged = target
    ? keys.every((key) => target.frames.includes(key))
    : source.frames.length === moving.size && source.frames.every((key) => moving.has(key));
  if (unchanged) return groups;

  const brightness = (key) => frames[key].brightness ?? 256;
  const corrected = (members, lookalike) => ({
    frames: members.toSorted((a, b) => brightness(a) - brightness(b)),
    confidence: null,
    lookalike: lookalike ?? null,
    review: "corrected",
  });
  return groups
    .flatMap((group) => {
      const staying = group.frames.filter((key) => !moving.has(key));
      if (group === target) return corrected([...staying, ...keys], group.lookalike);
      if (staying.length === group.frames.length) return group;
      const rest = corrected(staying, keys[0]);
      return !target && group === source ? [rest, corrected(keys, staying[0])] : rest;
    })
    .filter((group) => group.frames.length);
}
