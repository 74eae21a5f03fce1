// The scores, each beside chance; and across a shock, the target's standing before and after.

import { el } from "../dom.js";
import { groupsOf } from "./groups.js";
import { believer, brief, number } from "./words.js";

const MEASURES = { mcc: "MCC", hit_rate: "Hit rate", false_alarm_rate: "False-alarm rate" };
const SCOPES = { third_party: "Third-party pairs", own: "Own pairs", all: "All pairs" };
const COLUMNS = {
  actual: ["score", "A dash is a score with nothing to divide by"],
  chance: ["chance", "As many yeses, scattered at random"],
  ceiling: ["ceiling", "Yes to exactly the true ties they were exposed to. Inference can beat it"],
};

export function scores(view) {
  const tables = view.sides.flatMap((side) => {
    const when = view.comparison ? `, wave ${side.wave}` : "";
    const whose = view.respondent || side.kind === "positions" ? "Scores" : "Mean of respondents";
    if (side.weighted) return weightedTable(`The whole wave, weighted${when}`, side.weighted);
    if (side.measures) return measureTable(whose + when, side.measures);
    if (!side.scores?.own) return [];
    return [
      ...(side.scores.all ? [tieTable(`The consensus${when}`, side.scores, ["all"])] : []),
      tieTable(whose + when, side.scores, ["third_party", "own"]),
    ];
  });
  return view.comparison?.shock
    ? [standingTable(view), degreeTable(view), ...tables].filter(Boolean)
    : tables;
}

const head = (words, more = {}) => el("th", { scope: "col", ...more }, words);
const row = (name, cells) => el("tr", {}, el("th", { scope: "row" }, name), cells);
const table = (caption, heads, rows, id) =>
  el(
    "table",
    { id },
    el("caption", {}, caption),
    el(
      "thead",
      {},
      heads.map((cells) => el("tr", {}, el("td"), cells)),
    ),
    el("tbody", {}, rows),
  );

function tieTable(caption, byScope, scopes) {
  const columns = (scope) => Object.keys(byScope[scope]);
  const each = (make) => scopes.flatMap((scope) => columns(scope).map((one) => make(one, scope)));
  const heads = [
    scopes.map((scope) => head(SCOPES[scope], { colspan: columns(scope).length, class: "scope" })),
    each((column) => head(COLUMNS[column][0], { title: COLUMNS[column][1] })),
  ];
  const rows = Object.entries(MEASURES).map(([measure, name]) =>
    row(
      name,
      each((column, scope) => el("td", { class: column }, number(byScope[scope][column][measure]))),
    ),
  );
  return table(caption, heads, rows);
}

function measureTable(caption, measures) {
  const columns = ["actual", "chance", "best"].filter((column) => column in measures[0]);
  const rows = measures.map((measure) =>
    row(
      measure.name,
      columns.map((column) => el("td", { class: column }, number(measure[column]))),
    ),
  );
  return table(caption, [columns.map((column) => head(COLUMNS[column]?.[0] ?? column))], rows);
}

function weightedTable(caption, measures) {
  // A large town's rates are small.
  const precise = (value) => (value === null ? number(value) : value.toFixed(3));
  const rows = measures.map(({ name, actual, low, high }) =>
    row(name, [
      el("td", { class: "actual" }, precise(actual)),
      el("td", { class: "chance" }, low === null ? "" : `${precise(low)} to ${precise(high)}`),
    ]),
  );
  return table(caption, [[head("score"), head("95% interval")]], rows);
}

function ranksOf(_view, { rows }, name) {
  const own = rows.find((one) => one.name === name);
  const isShared = rows.some((one) => one !== own && one.value === own?.value);
  return {
    said: brief(own?.said ?? null),
    real: own ? `${own.true_rank}${isShared ? "=" : ""}` : "–",
  };
}

const STANDINGS = { ranking: ["Rank", ranksOf], groups: ["Group", groupsOf] };

function standingTable(view) {
  const { comparison, sides } = view;
  const [what, standingOf] = STANDINGS[sides[0].kind] ?? [];
  if (!what || sides[0].kind !== sides[1].kind) return null;
  const found = sides.map((side) => standingOf(view, side, comparison.shock.target));
  const cells = (key) => found.map((one) => el("td", { class: "actual" }, one[key]));
  const rows = [row("True", cells("real")), row(`Perceived by ${believer(view)}`, cells("said"))];
  const caption = `${what} of ${comparison.shock.target}`;
  return table(caption, [sides.map((side) => head(side.wave))], rows, "standing");
}

function degreeTable({ comparison: { shock, degrees }, sides }) {
  const rows = degrees.map(({ name, values }) =>
    row(
      name,
      values.map((value) => el("td", { class: "actual" }, brief(value))),
    ),
  );
  const caption = `Degree of ${shock.target} (${shock.is_removal ? "removed" : "isolated"})`;
  return table(caption, [sides.map((side) => head(side.wave))], rows, "degrees");
}
