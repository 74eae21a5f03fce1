// Small pieces of text that several parts of the page share.

/** Undefined is a dash, never 0. */
export function number(value, digits = 2) {
  if (value === null || value === undefined) return "–";
  const text = value.toFixed(digits);
  return Number(text) === 0 ? (0).toFixed(digits) : text.replace("-", "−");
}

export const brief = (value) => number(value, Number.isInteger(value) ? 0 : 1);

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export const shortName = (view, name) =>
  view.people.find((person) => person.name === name)?.label ?? name;

export const believer = (view) => (view.respondent ? shortName(view, view.respondent) : "the town");
