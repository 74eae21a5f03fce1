// Perceived groups beside the true communities, on the graph.

import { el } from "../dom.js";
import { graph } from "./graph.js";
import { castKeys, castOf, legend, panel, sideBySide } from "./panel.js";
import { believer } from "./words.js";

const COLOURS = 7;

export function groups(view, side, layout) {
  const cast = castOf(view, side);
  const { said, real } = lettered(view, side);
  const pairs = side.ties.map((names) => ({ names, state: "kept" }));
  const picture = (title, detail, parts) => {
    const styles = parts.flatMap((names, index) => names.map((name) => [name, styleOf(index)]));
    return panel(
      title,
      detail,
      graph(layout, pairs, cast, title, new Map(styles)),
      el("ul", { class: "group-list small" }, parts.map(groupLine)),
    );
  };
  const rule = view.respondent ? "" : "by majority";
  return [
    legend(el("li", {}, "Lines are true ties. A ? was put in no group."), castKeys(view, cast)),
    side.caveat && el("p", { class: "notice small" }, side.caveat),
    sideBySide(
      picture(`The groups that ${believer(view)} sees`, rule, said),
      picture("The true communities", `Louvain · ${side.truth}`, real),
    ),
  ];
}

/** A later wave's groups keep the letters of the earlier one's, so only a real move shows. */
function lettered({ sides: [first] }, side) {
  const before = side !== first && first.kind === "groups" && lettered({ sides: [first] }, first);
  const real = matched(membersOf(side.true), before ? before.real : []);
  return { real, said: matched(membersOf(side.said), before ? before.said : real) };
}

/** Someone's perceived and true group, as in "B, of 4". */
export function groupsOf(view, side, name) {
  const inWords = (parts) => {
    const index = parts.findIndex((names) => names.includes(name));
    return index < 0 ? "none" : `${styleOf(index).letter}, of ${parts[index].length}`;
  };
  const { said, real } = lettered(view, side);
  return { said: inWords(said), real: inWords(real) };
}

const styleOf = (index) => ({
  letter: index < 26 ? String.fromCharCode(65 + index) : String(index + 1),
  colour: index < COLOURS ? index : "other",
});

function groupLine(names, index) {
  const { letter, colour } = styleOf(index);
  const badge = el("span", { class: `badge group-${colour}` }, letter);
  return names.length > 0 && el("li", {}, badge, names.join(", "));
}

/** The largest first. */
function membersOf(numbers) {
  const byNumber = Map.groupBy(Object.keys(numbers), (name) => numbers[name]);
  return [...byNumber.values()].sort((one, other) => other.length - one.length);
}

/** Each group takes the place, and so the letter, of the one in `real` that it overlaps most. */
function matched(said, real) {
  const places = real.map(() => []);
  const left = new Set(said);
  const likenesses = said.flatMap((names) =>
    real.map((others, index) => {
      const shared = names.filter((name) => others.includes(name)).length;
      return { names, index, shared };
    }),
  );
  for (const { names, index, shared } of likenesses.sort((a, b) => b.shared - a.shared)) {
    if (shared > 0 && places[index].length === 0 && left.delete(names)) places[index] = names;
  }
  return [...places, ...left];
}
