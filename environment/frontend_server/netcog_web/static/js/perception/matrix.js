// The same pairs as a grid, which is also the way to them by keyboard.

import { svg } from "../dom.js";
import { rolesOf } from "./graph.js";
import { cellShapes, describe } from "./marks.js";
import { keyOf } from "./pairs.js";
import { textWidth } from "./placing.js";

const CELL = 14;
const SIGNS = { respondent: "◆", target: "▣" };
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function matrix(people, pairs, cast, title) {
  const byKey = new Map(pairs.map((pair) => [keyOf(pair.names), pair]));
  const margin = Math.max(...people.map((one) => textWidth(`◆ ${one.label}`, 9.5))) + 6;
  const [top, size] = [margin * 0.9, people.length * CELL];
  const centre = (index) => (index + 0.5) * CELL;
  const cells = people.map((one, row) =>
    people.map((other, column) => {
      const pair = byKey.get(keyOf([one.name, other.name]));
      return pair ? cell(pair, centre(column), centre(row)) : null;
    }),
  );
  const own = people.findIndex((one) => one.name === cast.respondent);
  const width = Math.max(size + margin + 34, 372);
  const grid = svg(
    "svg",
    {
      class: "matrix",
      viewBox: `${-(width - size + margin - 34) / 2} ${-top} ${width} ${top + size + 3}`,
      role: "grid",
      "aria-label": title,
    },
    people.flatMap((one, index) => [
      heading(one, cast, { x: -4, y: centre(index), "text-anchor": "end" }),
      heading(one, cast, { transform: `translate(${centre(index)} -5) rotate(-55)` }),
    ]),
    cells.map((row) => svg("g", { role: "row" }, row)),
    own >= 0 && [
      svg("rect", { class: "own-band", x: 0, y: own * CELL, width: size, height: CELL, rx: 2 }),
      svg("rect", { class: "own-band", y: 0, x: own * CELL, height: size, width: CELL, rx: 2 }),
    ],
  );
  walkWithKeys(grid, cells);
  return grid;
}

function heading({ name, label }, cast, place) {
  const roles = rolesOf(name, cast);
  return svg(
    "text",
    {
      class: ["heading", ...roles].join(" "),
      "data-person": name,
      "aria-hidden": "true",
      ...place,
    },
    [...roles.map((role) => SIGNS[role]), label].join(" "),
  );
}

const cell = (pair, x, y) =>
  svg(
    "g",
    {
      class: `cell ${pair.state}`,
      transform: `translate(${x} ${y})`,
      role: "gridcell",
      tabindex: -1,
      "data-pair": keyOf(pair.names),
    },
    svg("title", {}, describe(pair)),
    cellShapes(pair.state),
  );

/** The grid is one stop for Tab, at the cell that was last in focus. */
function walkWithKeys(grid, cells) {
  let current = cells.flat().find(Boolean);
  current?.setAttribute("tabindex", 0);
  for (const one of cells.flat().filter(Boolean)) {
    one.addEventListener("focus", () => {
      current.setAttribute("tabindex", -1);
      current = one;
      current.setAttribute("tabindex", 0);
    });
  }
  grid.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const row = cells.findIndex((one) => one.includes(current));
    const column = cells[row].indexOf(current);
    const inRow = cells[row].filter(Boolean);
    let next = { Home: inRow[0], End: inRow.at(-1) }[event.key];
    if (event.key in MOVES) {
      const [down, right] = MOVES[event.key];
      const ahead = (steps) => cells[row + steps * down]?.[column + steps * right];
      next = ahead(1) ?? ahead(2) ?? current; // Two steps lead over the diagonal.
    }
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}
