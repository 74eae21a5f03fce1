// A ranking beside the true order, and self-ratings beside true degree.

import { el, svg } from "../dom.js";
import { rolesOf } from "./graph.js";
import { castOf, legend, panel } from "./panel.js";
import { believer, brief, number } from "./words.js";

const ROW = 27;
const [LEFT, RIGHT, BAR] = [250, 500, 110];
const TOP_RATING = 5;

export function ranking(view, side) {
  const cast = castOf(view, side);
  const said = [...side.rows].sort(
    (a, b) => (a.said ?? Number.MAX_VALUE) - (b.said ?? Number.MAX_VALUE),
  );
  // Among true equals, the respondent's order is kept, so that a tie never looks like an error.
  const real = [...said].sort((a, b) => b.value - a.value);
  const y = (index) => (index + 1.6) * ROW;
  const most = Math.max(real[0].value, Number.MIN_VALUE);
  const text = (x, row, anchor, words, kind) =>
    svg("text", { x, y: y(row), "text-anchor": anchor, class: kind }, words);
  const isShared = (row) => real.some((other) => other !== row && other.value === row.value);
  const rows = said.map((row, from) => {
    const to = real.indexOf(row);
    const [start, end, middle] = [LEFT + 8, RIGHT - 8, (LEFT + RIGHT) / 2];
    const d = `M${start} ${y(from)}C${middle} ${y(from)} ${middle} ${y(to)} ${end} ${y(to)}`;
    const name = signed(row.name, cast);
    return svg(
      "g",
      { class: ["rank", ...rolesOf(row.name, cast)].join(" ") },
      text(LEFT - 40, from, "end", name),
      text(LEFT, from, "end", brief(row.said), "figure"),
      row.said !== null && svg("path", { class: "slope", d }),
      text(RIGHT, to, "start", `${row.true_rank}${isShared(row) ? "=" : ""}`, "figure"),
      text(RIGHT + 36, to, "start", name),
      svg("rect", {
        class: "bar",
        x: 760,
        y: y(to) - 5,
        width: (BAR * row.value) / most,
        height: 10,
        rx: 2,
      }),
      text(752, to, "end", number(row.value, side.measure === "degree" ? 0 : 2), "figure"),
    );
  });
  const title = view.respondent ? `As ${believer(view)} ranks them` : "Mean rank given";
  return [
    legend([...cast.targets].map(([name, fate]) => el("li", {}, `▣ ${name} is ${fate}`))),
    panel(
      "Their ranking beside the true order",
      `${side.truth} · = marks equals, and – a missing answer`,
      svg(
        "svg",
        { class: "slopes", viewBox: `0 0 900 ${y(said.length)}`, "aria-label": title },
        text(LEFT, -1, "end", title, "title"),
        text(RIGHT, -1, "start", `By true ${side.measure}`, "title"),
        rows,
      ),
    ),
  ];
}

export function positions(view, side) {
  const cast = castOf(view, side);
  const rows = [...side.rows].sort((a, b) => b.value - a.value);
  const bar = (value, max) => [el("progress", { value, max, "aria-hidden": "true" }), ` ${value}`];
  const line = ({ name, said, value }) =>
    el(
      "tr",
      { class: rolesOf(name, cast).join(" ") },
      el("th", { scope: "row" }, marked(name, cast)),
      el("td", { class: "said" }, said === null ? "no answer" : bar(said, TOP_RATING)),
      el("td", {}, bar(value, Math.max(rows[0].value, 1))),
    );
  const heads = ["Agent", `Own rating, 1 to ${TOP_RATING}`, "True degree"];
  const head = el(
    "tr",
    {},
    heads.map((words) => el("th", { scope: "col" }, words)),
  );
  return [
    panel(
      "Own position beside true degree",
      side.truth,
      el("table", { class: "positions" }, el("thead", {}, head), el("tbody", {}, rows.map(line))),
    ),
  ];
}

/** Short enough for the chart, which has a key. */
const signed = (name, { respondent, targets }) =>
  `${respondent === name ? "◆ " : ""}${targets.has(name) ? "▣ " : ""}${name}`;

const marked = (name, cast) =>
  `${cast.respondent === name ? "◆ " : ""}${name}${cast.targets.has(name) ? ` (${cast.targets.get(name)})` : ""}`;
