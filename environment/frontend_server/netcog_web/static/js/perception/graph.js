// A network in the run's one layout.

import { svg } from "../dom.js";
import { describe, isBlank } from "./marks.js";
import { keyOf } from "./pairs.js";

const BACK_TO_FRONT = ["missing", "kept", "tied", "miss", "lost", "hit", "gained", "false_alarm"];

/** `cast` has the respondent and the shocks' targets; `groups`, a number for each name. */
export function graph(layout, pairs, cast, title, groups = null) {
  const at = new Map(layout.spots.map((spot) => [spot.name, spot]));
  const depth = (pair) => BACK_TO_FRONT.indexOf(pair.state);
  const line = ({ names }) => `M${names.map((name) => `${at.get(name).x} ${at.get(name).y}`)}`;
  const edges = [...pairs].sort((one, other) => depth(one) - depth(other));
  return svg(
    "svg",
    {
      class: groups ? "graph grouped" : "graph",
      viewBox: `0 0 ${layout.width} ${layout.height}`,
      role: "img",
      "aria-label": title,
    },
    edges.map((pair) => edge(pair, line(pair), !groups)),
    layout.spots.map((spot) => person(spot, cast, groups)),
  );
}

// A blank pair is there too, unseen, so that it can light up from the matrix.
function edge(pair, d, isLive) {
  const canBeClicked = isLive && !isBlank(pair.state);
  return svg(
    "g",
    {
      class: `edge ${pair.state}${pair.is_own ? " own" : ""}`,
      "data-pair": isLive && keyOf(pair.names),
    },
    svg("path", { class: "glow", d }),
    !isBlank(pair.state) && svg("path", { class: "ink", d }),
    canBeClicked && svg("path", { class: "reach", d }, svg("title", {}, describe(pair))),
  );
}

function person({ name, label, x, y, box }, cast, groups) {
  const roles = rolesOf(name, cast);
  const group = groups?.get(name);
  const colour = groups && (group ? `group-${group.colour}` : "unplaced");
  return svg(
    "g",
    { class: ["person", ...roles, colour].filter(Boolean).join(" "), "data-person": name },
    svg(
      "title",
      {},
      [
        name,
        cast.respondent === name && "respondent",
        cast.targets.get(name),
        group && `group ${group.letter}`,
      ]
        .filter(Boolean)
        .join(", "),
    ),
    svg("text", { class: "name", x: box.x, y: box.y }, label),
    svg(
      "g",
      { transform: `translate(${x} ${y})` },
      personShapes(roles, groups ? 8.5 : 5),
      groups && svg("text", { class: "letter" }, group?.letter ?? "?"),
    ),
  );
}

export const rolesOf = (name, cast) =>
  [cast.respondent === name && "respondent", cast.targets.has(name) && "target"].filter(Boolean);

export function personShapes(roles, radius) {
  const [ring, tip] = [radius + 3.5, radius + 4.5];
  return [
    roles.includes("target") &&
      svg("rect", { class: "cage", x: -ring, y: -ring, width: 2 * ring, height: 2 * ring }),
    roles.includes("respondent")
      ? svg("path", { class: "dot", d: `M0 ${-tip}L${tip} 0L0 ${tip}L${-tip} 0z` })
      : svg("circle", { class: "dot", r: radius }),
  ];
}
