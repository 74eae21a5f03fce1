// Small tools that all the art shares.

export const TILE = 16;

/** Remembers results by the arguments, which must be strings, numbers or booleans. */
export function cached(make) {
  const made = new Map();
  return (...parts) => {
    const key = parts.join("|");
    if (!made.has(key)) made.set(key, make(...parts));
    return made.get(key);
  };
}

/** A number from 0 up to 1 that looks random but depends only on these integers. */
export function noise(x, y = 0, salt = 0) {
  let bits =
    Math.imul(x + 1, 374761393) ^ Math.imul(y + 1, 668265263) ^ Math.imul(salt, 1103515245);
  bits = Math.imul(bits ^ (bits >>> 13), 1274126177);
  bits = Math.imul(bits ^ (bits >>> 16), 2246822519);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

export const pick = (choices, ...seeds) => choices[Math.floor(noise(...seeds) * choices.length)];

export const hashOf = (text) =>
  [...text].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 1000003, 7);

/** The value of the first `[pattern, value]` that the text matches. */
export const firstMatch = (rules, text) => rules.find(([pattern]) => pattern.test(text))?.[1];

/** Sprites written side by side under a row of their names, as rows of characters by name. */
export function sheet(text) {
  const [names, ...lines] = text
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/ +/));
  return Object.fromEntries(names.map((name, at) => [name, lines.map((line) => line[at])]));
}
