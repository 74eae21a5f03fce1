// The heading, and the pictures that fit the question.

import { el } from "../dom.js";
import { groups } from "./groups.js";
import { placed } from "./placing.js";
import { positions, ranking } from "./standings.js";
import { changes, ties } from "./ties.js";

const PICTURES = { ties, ranking, groups, positions, no_truth: noTruth };

export function stage(view) {
  const layout = placed(view.people);
  const notes = [...view.notes, ...(view.comparison?.caveats ?? [])];
  const isChange = view.comparison && view.sides.every((side) => side.kind === "ties");
  const pictures = isChange
    ? changes(view, layout)
    : view.sides.flatMap((side) => [
        view.comparison && el("h2", {}, `Wave ${side.wave}, ${side.time}`),
        ...PICTURES[side.kind](view, side, layout),
      ]);
  return [
    heading(view),
    el("p", { id: "minds", class: "soft small" }, view.minds),
    notes.length > 0 &&
      el(
        "ul",
        { id: "notes", class: "notice small" },
        notes.map((note) => el("li", {}, note)),
      ),
    ...pictures,
  ].filter(Boolean);
}

function heading({ title, respondent, sides }) {
  // Each rates only themselves, so that picture is nobody's view of the others.
  if (sides[0].kind === "positions") return el("h1", {}, title);
  const accordingTo = el("span", { class: "soft" }, "according to ");
  return el("h1", {}, `${title}, `, accordingTo, respondent ?? "everyone");
}

function noTruth(_view, side) {
  const file = `ground_truth/ground_truth_edges_${side.step}.csv`;
  const text = `Wave ${side.wave} has no truth to be shown against. Restore ${file}.`;
  return [el("p", { class: "notice" }, text)];
}
