// Corrections. Each returns new groups and leaves the old ones whole, which is all that undo needs.

import { groupOf, state } from "./state.js";

export const marked = (groups, targets, review) =>
  groups.map((group) => (targets.includes(group) ? { ...group, review } : group));

/** A changed group is no label until a person has checked it. */
function edited(group, keys) {
  const brightness = (key) => state.frames[key].brightness ?? 256;
  const members = keys.toSorted((a, b) => brightness(a) - brightness(b));
  return { ...group, frames: members, confidence: null, review: "edited" };
}

export function moved(groups, keys, target) {
  const arriving = keys.filter((key) => !target.frames.includes(key));
  if (!arriving.length) return groups;
  return groups.flatMap((group) => {
    if (group === target) return edited(group, [...group.frames, ...arriving]);
    const staying = group.frames.filter((key) => !arriving.includes(key));
    if (staying.length === group.frames.length) return group;
    return staying.length ? edited(group, staying) : [];
  });
}

/** One new group of these frames, after the first group that had any. */
export function gathered(groups, keys) {
  const parted = split(groups, keys);
  return moved(parted, keys, groupOf(parted, keys[0]));
}

/** Each group gives up its own share of the frames, so that no two groups are joined. */
export function split(groups, keys) {
  const parted = groups.flatMap((group) => {
    const parts = [false, true].map((side) => group.frames.filter((k) => keys.includes(k) === side));
    return parts.every((part) => part.length) ? parts.map((p) => edited(group, p)) : group;
  });
  return parted.length > groups.length ? parted : groups;
}
