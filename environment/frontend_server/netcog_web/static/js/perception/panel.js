// The frames around pictures, and the legend above them.

import { el, svg } from "../dom.js";
import { personShapes } from "./graph.js";
import { MARKS, swatch } from "./marks.js";
import { counted, shortName } from "./words.js";

export const panel = (title, detail, ...pictures) =>
  el(
    "figure",
    { class: "panel" },
    el("figcaption", {}, el("strong", {}, title), " ", el("span", { class: "soft" }, detail)),
    ...pictures,
  );

export const sideBySide = (...panels) => el("div", { class: "panels" }, panels);

export const legend = (...keys) => el("ul", { class: "legend" }, ...keys);

export function stateKey(state, pairs) {
  const count = pairs.filter((pair) => pair.state === state).length;
  return el(
    "li",
    { "data-count": state, class: count === 0 && "soft" },
    swatch(state, { withLine: true }),
    counted(count, MARKS[state].name, MARKS[state].plural),
  );
}

export function castKeys(view, cast) {
  const key = (role, text) =>
    el(
      "li",
      {},
      svg(
        "svg",
        { class: `swatch person ${role}`, viewBox: "-10 -10 20 20", width: 17, height: 17 },
        personShapes([role], 5),
      ),
      text,
    );
  return [
    cast.respondent && key("respondent", "respondent"),
    ...[...cast.targets]
      .filter(([name]) => view.people.some((one) => one.name === name))
      .map(([name, fate]) => key("target", `${shortName(view, name)} is ${fate}`)),
  ];
}

export const castOf = (view, side) => ({
  respondent: view.respondent,
  targets: new Map(Object.entries(side.targets)),
});
