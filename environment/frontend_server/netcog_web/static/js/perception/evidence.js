// The record behind one answer: what happened, what reached the respondent, and what they recalled.

import { el } from "../dom.js";
import { believer, counted } from "./words.js";

const ROUTES = {
  took_part: "Took part",
  saw: "Saw them",
  told: "Was told",
  biography: "Biography",
  overheard: "Overheard",
  in_group: "In a group with both",
  read: "Read",
};
const SHOWN_AT_FIRST = 4;

const soft = (text) => el("p", { class: "soft" }, text);
const tag = (text, kind = "") => el("span", { class: `tag ${kind}` }, text);
const link = (url, text) => (url ? el("a", { href: url }, text) : text);
const spoken = ({ who, text }) => el("p", { class: "line" }, el("strong", {}, `${who}: `), text);

function list(items) {
  const [first, rest] = [items.slice(0, SHOWN_AT_FIRST), items.slice(SHOWN_AT_FIRST)];
  const more = el("details", {}, el("summary", {}, `${rest.length} more`), el("ul", {}, rest));
  return el("div", {}, el("ul", {}, first), rest.length > 0 && more);
}

export function happened({ conversations, background }) {
  let talks = soft("No file lists their conversations.");
  if (conversations) {
    talks = conversations.length ? list(conversations.map(talk)) : soft("They had never talked.");
  }
  return [
    el("h3", {}, "What happened"),
    talks,
    background &&
      el(
        "details",
        { class: "background" },
        el("summary", {}, background.is_tied ? "A background tie" : "In the history, but no tie"),
        background.statements.map(spoken),
      ),
  ];
}

function talk({ time, place, url, lines, summary, is_before_window: isStale }, index) {
  const heading = el(
    "summary",
    {},
    "Talked ",
    link(url, time),
    " ",
    el("span", { class: "soft" }, place),
    isStale && tag("before the window"),
  );
  const body = el("div", { class: "transcript" }, lines.map(spoken), summary && soft(summary));
  return el("li", {}, el("details", { class: "talk", open: index === 0 }, heading, body));
}

/** Why a fact about the pair does not bear out the truth on show, if it does not. */
const bearing = ({ supports, is_stale: isStale }) =>
  !supports && tag(isStale ? "before the window" : "no proof of this tie");

export function occasions(view, side) {
  const heading = el("h3", {}, `How ${believer(view)} could have known`);
  if (!side.occasions)
    return [heading, soft("Unknown: this wave has no record of their exposure.")];
  if (side.occasions.length === 0) {
    return [
      heading,
      soft("In no way: they did not take part, see it, hear of it or start with it."),
    ];
  }
  const item = (one) =>
    el(
      "li",
      { class: "occasion" },
      el("strong", {}, ROUTES[one.route]),
      ["told", "read"].includes(one.route) && (one.fact === "bond" ? " of a bond" : " of a talk"),
      one.channel && ` on the ${one.channel}`,
      one.time && [" · ", link(one.url, one.time)],
      bearing(one),
      one.is_from_words && tag("read from the words"),
      one.line && spoken(one.line),
    );
  const supportingFirst = [...side.occasions].sort((a, b) => b.supports - a.supports);
  return [heading, list(supportingFirst.map(item))];
}

export function recalled(view, { memories, retrievals }) {
  let held = soft("Unknown: this wave has no record of their memories.");
  if (memories) {
    held = memories.length ? list(memories.map(memory)) : soft("They held no memory of this pair.");
  }
  const ofPair = new Set(memories?.map((one) => one.id));
  return [
    el("h3", {}, `What ${believer(view)} remembered and retrieved`),
    held,
    ...(retrievals?.map((one) => retrieval(one, ofPair)) ?? []),
    memories && !retrievals && soft("The rest of the prompt was not logged for this wave."),
  ];
}

const nameOf = ({ id }) => (id === "biography" ? id : `no. ${id}`);

const memory = (one) =>
  el(
    "li",
    { class: "memory" },
    link(one.url, nameOf(one)),
    one.time && el("span", { class: "soft" }, ` · ${one.time}`),
    one.in_prompt ? tag("✓ reached the prompt", "reached") : tag("✕ not retrieved", "left-out"),
    bearing(one),
    one.text && el("p", { class: "line" }, one.text),
  );

function retrieval({ about, memories }, ofPair) {
  const others = memories.filter((one) => !ofPair.has(one.id));
  const count = counted(others.length, "other memory", "other memories");
  return el(
    "details",
    { class: "retrieval" },
    el("summary", {}, `${count} retrieved for ${about}`),
    el(
      "ol",
      {},
      others.map((one) => el("li", {}, `${one.text} `, link(one.url, nameOf(one)))),
    ),
  );
}
