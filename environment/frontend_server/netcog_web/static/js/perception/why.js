// The panel that explains a pair; and until one is chosen, where the errors come from.

import { el } from "../dom.js";
import { happened, occasions, recalled } from "./evidence.js";
import { MARKS, swatch } from "./marks.js";
import { keyOf } from "./pairs.js";
import { believer } from "./words.js";

const LINK_SIGNS = { held: "✓", broke: "✕", unreached: "·", empty: "–" };
const LINK_WORDS = { held: "yes", broke: "broke here", unreached: "not reached", empty: "nothing" };

export function overview(view) {
  const sides = view.sides.filter((side) => side.kind === "ties");
  if (sides.length === 0) return [];
  const hint = "Click a line or a cell to see why. In a matrix, use the arrow keys and Enter.";
  return [
    el("h2", {}, "Why?"),
    el("p", { class: "soft" }, hint),
    ...sides.flatMap((side) => labelled(view, side)),
  ];
}

function labelled(view, side) {
  const lists = Object.entries(view.labels).flatMap(([label, { title, meaning, outcome }]) => {
    const pairs = side.pairs.filter((pair) => pair.label === label);
    if (pairs.length === 0) return [];
    const button = ({ names }) =>
      el("button", { type: "button", "data-pair": keyOf(names) }, names.join(" and "));
    return el(
      "details",
      { class: `label-count ${outcome}` },
      el(
        "summary",
        {},
        swatch(outcome),
        el("span", {}, title),
        el("progress", {
          value: pairs.length,
          max: side.pairs.filter((pair) => pair.label).length,
          "aria-hidden": "true",
        }),
        el("strong", {}, String(pairs.length)),
      ),
      el("p", { class: "soft" }, meaning),
      pairs.map(button),
    );
  });
  return view.comparison && lists.length ? [el("h3", {}, `Wave ${side.wave}`), ...lists] : lists;
}

export function why(view, { pair, sides }, go, choosePair) {
  const close = { type: "button", "aria-label": "Close", onclick: () => choosePair(null) };
  return [
    el("header", {}, el("h2", {}, pair.join(" and ")), el("button", close, "✕")),
    ...sides.map((side) =>
      el(
        "article",
        {},
        verdict(view, side),
        side.chain && chain(side),
        side.votes && votes(view, side, go),
        happened(side),
        !side.votes && [...occasions(view, side), ...recalled(view, side)],
      ),
    ),
  ];
}

function verdict(view, side) {
  const label = view.labels[side.label];
  const silence = side.outcome === "unasked" ? "was not asked" : "gave no usable answer";
  const no = side.is_unsure ? "unsure, which counts as no" : "no";
  const answer = side.said === null ? silence : `said ${side.said ? "yes" : no}`;
  const truth = side.is_tied ? "they are tied" : "they are not tied";
  const outcome = MARKS[side.outcome].name;
  const isPrefixed = label && side.outcome !== "hit"; // The titles of hits say so themselves.
  const title = isPrefixed ? `${outcome}: ${label.title.toLowerCase()}` : (label?.title ?? outcome);
  return el(
    "div",
    { class: `verdict ${side.outcome}`, role: "status" },
    view.comparison && el("p", { class: "soft" }, `Wave ${side.wave}`),
    el("p", { class: "outcome" }, swatch(side.outcome), el("strong", {}, title)),
    el("p", {}, `${believer(view)} ${answer}, and ${truth}. ${label?.meaning ?? ""}`),
  );
}

const chain = (side) =>
  el(
    "ol",
    { class: `chain ${side.outcome}`, "aria-label": "From exposure to answer" },
    side.chain.map(({ link, state }) =>
      el(
        "li",
        { class: state },
        el("span", { class: "sign", "aria-hidden": "true" }, LINK_SIGNS[state]),
        el("strong", {}, link),
        el("span", {}, link === "answered" ? answerWords(side, state) : LINK_WORDS[state]),
      ),
    ),
  );

const answerWords = ({ said }, state) =>
  `${said ? "yes" : "no"}${state === "broke" ? ", wrongly" : ""}`;

function votes(view, side, go) {
  const count = (said) => side.votes.filter((vote) => vote.said === said).length;
  const line = ({ respondent, outcome, label }) =>
    el(
      "li",
      {},
      swatch(outcome),
      el("button", { type: "button", onclick: () => go({ respondent }) }, respondent),
      el("span", { class: "soft" }, view.labels[label]?.title ?? MARKS[outcome].name),
    );
  return [
    el(
      "h3",
      {},
      `${count(true)} said yes, ${count(false)} no or unsure, and ${count(null)} gave no answer`,
    ),
    el("ul", { class: "votes" }, side.votes.map(line)),
  ];
}
