// What has happened lately, newest first. Each item links to its moment.

import { el } from "../dom.js";
import { momentLink } from "./address.js";
import { allOf, placeOf, roomOf, someOf, turnOf, whoseIs } from "./words.js";

const MOST_ITEMS = 30;
const MOST_NAMED = 4;

const tellTurn = (event) => [turnOf(event)[1], event.text ? [event.text] : []];
const count = (all, one, many) =>
  all.length > 1 ? `${all.length} ${many}` : `${all[0].agent} ${one}`;
const listed = (all) => (all.length > 1 ? [someOf(all.map((event) => event.agent))] : []);
/** For each kind of event, a title and its lines. Any other kind is a turn of events. */
const TELLINGS = {
  talk_start: ({ speakers, address }) => [allOf(speakers), [placeOf(address)]],
  reflection: ({ agent, insights }) => [`${agent} reflects`, insights.map(({ text }) => text)],
  replan: ({ agent, blocks }) => [
    `${agent} changes plan`,
    blocks.map((one) => `${one.start.slice(11, 16)}: ${one.activity}, ${placeOf(one.place)}`),
  ],
  fallback: ({ agent, question, fault }) => [
    `Fallback for ${agent}`,
    [`No usable reply to '${question}': ${fault}`],
  ],
  heard: ({ story, all }) => {
    const told = ({ agent, source }) => `${all.length > 1 ? `${agent}, ` : ""}from ${source}`;
    const more = all.length > MOST_NAMED ? [`and ${all.length - MOST_NAMED} more`] : [];
    const lines = [...all.slice(-MOST_NAMED).map(told), ...more];
    return [`${count(all, "hears", "hear")} of ‘${story}’`, lines];
  },
  rsvp: ({ story, all }) => [`${count(all, "will go", "will go")} to ‘${story}’`, listed(all)],
  attend: ({ story, all }) => [`${count(all, "is", "are")} at ‘${story}’`, listed(all)],
};

export class Feed {
  #items = new Map();

  constructor(list, words, onChange) {
    Object.assign(this, { list, words, onlyNews: document.getElementById("only-news") });
    this.onlyNews.addEventListener("change", onChange);
  }

  /** `hours` are oldest first, so a conversation that is in two is read from the later. */
  show(hours, turns, step) {
    const newest = (all) =>
      [...new Map(all.map((event) => [event.id, event])).values()]
        .filter((event) => event.step <= step)
        .sort(newestFirst)
        .slice(0, MOST_ITEMS);
    const ripples = hours.flatMap((hour) => hour.ripples).filter((event) => event.step <= step);
    const daily = hours.flatMap((hour) => [...hour.talks.values(), ...hour.notes]);
    // Each sort has its own allowance, so that a large town's talk cannot push out the news.
    const events = [
      hours.flatMap((hour) => hour.shocks),
      turns.filter((turn) => turn.step >= hours[0].start),
      bundled(ripples, this.words.stepsAnHour / 4),
      this.onlyNews.checked ? [] : daily,
    ]
      .flatMap(newest)
      .sort(newestFirst);
    // Items that stay are left in place, so that the focus and the scrolling stay too.
    const before = this.#items;
    this.#items = new Map(events.map((one) => [one.id, before.get(one.id) ?? this.#item(one)]));
    for (const [id, item] of before) if (!this.#items.has(id)) item.remove();
    events.forEach((event, index) => {
      const [item, there] = [this.#items.get(event.id), this.list.children[index] ?? null];
      if (item !== there) this.list.insertBefore(item, there);
      if (event.lines) showLines(item.lastChild, event, step);
    });
  }

  #item(event) {
    const [title, details] = (TELLINGS[event.kind] ?? tellTurn)(event);
    const time = el("time", {}, this.words.dayAndTime(event.step));
    return el(
      "li",
      { class: event.kind },
      el("a", { href: momentLink(event.step, whoseIs(event), roomOf(event)) }, time, " ", title),
      details.map((detail) => el("p", { class: "soft" }, detail)),
      event.lines && el("div", { class: "lines" }),
    );
  }
}

const newestFirst = (one, other) => other.step - one.step || other.id - one.id;

/** One item for a story's hearings, acceptances or arrivals in each stretch of time. */
function bundled(ripples, steps) {
  const told = ripples.filter((one) => one.source || one.accepts || one.kind === "attend");
  const keyOf = ({ kind, story, step }) => String([kind, story, Math.floor(step / steps)]);
  return [...Map.groupBy(told, keyOf).values()].map((all) => ({ ...all.at(-1), all }));
}

function showLines(holder, talk, step) {
  const spoken = talk.lines.filter((line) => line.step <= step);
  while (holder.children.length > spoken.length) holder.lastChild.remove();
  for (const { agent, text, overheard_by } of spoken.slice(holder.children.length)) {
    const heard =
      overheard_by && el("span", { class: "soft" }, ` Overheard by ${someOf(overheard_by)}.`);
    holder.append(el("p", {}, el("b", {}, `${agent}: `), text, heard));
  }
}
