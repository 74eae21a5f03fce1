export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const mix = (from, to, share) => from + (to - from) * share;

/** The area that two boxes, each `{ x, y, width, height }`, have in common. */
export function overlap(one, other) {
  const across = Math.min(one.x + one.width, other.x + other.width) - Math.max(one.x, other.x);
  const down = Math.min(one.y + one.height, other.y + other.height) - Math.max(one.y, other.y);
  return across > 0 && down > 0 ? across * down : 0;
}
