// What has happened lately, newest first. Each item links to its moment.

import { el } from "../dom.js";
import { momentLink } from "./address.js";
import { placeOf, shockOf } from "./words.js";

const MOST_ITEMS = 30;

const titleOfShock = (event) => [shockOf(event), []];
/** For each kind of event, a title and its lines. */
const TELLINGS = {
  talk_start: ({ agent, partner, address }) => [`${agent} and ${partner}`, [placeOf(address)]],
  reflection: ({ agent, insights }) => [`${agent} reflects`, insights.map(({ text }) => text)],
  replan: ({ agent, blocks }) => [
    `${agent} changes plan`,
    blocks.map((one) => `${one.start.slice(11, 16)}: ${one.activity}, ${placeOf(one.place)}`),
  ],
  fallback: ({ agent, question, fault }) => [
    `Fallback for ${agent}`,
    [`No usable reply to '${question}': ${fault}`],
  ],
  isolate: titleOfShock,
  release: titleOfShock,
};

export class Feed {
  #items = new Map();

  constructor(list, words) {
    Object.assign(this, { list, words });
  }

  /** `hours` are oldest first, so a conversation that is in two is read from the later. */
  show(hours, step) {
    const all = hours.flatMap((hour) => [...hour.talks.values(), ...hour.notes, ...hour.shocks]);
    const events = [...new Map(all.map((event) => [event.id, event])).values()]
      .filter((event) => event.step <= step && event.kind in TELLINGS)
      .sort((one, other) => other.id - one.id)
      .slice(0, MOST_ITEMS);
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
    const [title, details] = TELLINGS[event.kind](event);
    const time = el("time", {}, this.words.time(event.step));
    return el(
      "li",
      { class: event.kind },
      el("a", { href: momentLink(event.step, event.agent) }, time, " ", title),
      details.map((detail) => el("p", { class: "soft" }, detail)),
      event.lines && el("div", { class: "lines" }),
    );
  }
}

function showLines(holder, talk, step) {
  const spoken = talk.lines.filter((line) => line.step <= step);
  while (holder.children.length > spoken.length) holder.lastChild.remove();
  for (const { agent, text } of spoken.slice(holder.children.length)) {
    holder.append(el("p", {}, el("b", {}, `${agent}: `), text));
  }
}
