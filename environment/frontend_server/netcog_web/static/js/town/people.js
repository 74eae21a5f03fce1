// Who is doing what, in words: the list that stands for the map, and the followed agent's card.

import { el } from "../dom.js";
import { linkTo } from "./address.js";
import { doingOf, say, someOf } from "./words.js";

const ABSENT = "Not in the town";

const part = (id) => document.getElementById(id);

export class People {
  #rows = new Map();
  #portrayed = null;

  constructor(names, { cast, words, agentUrl, follow }) {
    Object.assign(this, { cast, words, agentUrl });
    for (const name of names) {
      const onclick = () => follow(name === this.#portrayed ? null : name);
      const button = el("button", { type: "button", onclick }, name);
      const doing = el("span", { class: "soft" });
      const item = el("li", { "data-name": name }, button, " ", doing);
      button.style.borderLeftColor = cast.colour(name);
      this.#rows.set(name, { item, button, doing });
      part("people").append(item);
    }
    part("follow").append(...names.map((name) => el("option", { value: name }, name)));
    part("follow").addEventListener("change", (event) => follow(event.target.value || null));
    part("unfollow").addEventListener("click", () => {
      follow(null);
      part("map").focus();
    });
  }

  show(people, followed, { step }, lens) {
    for (const [name, { item, button, doing }] of this.#rows) {
      const person = people.get(name);
      say(doing, person ? this.#summary(person, lens) : ABSENT);
      item.classList.toggle("isolated", Boolean(person?.isIsolated));
      item.classList.toggle("removed", !person);
      item.dataset.tile = person?.tile ?? "";
      button.setAttribute("aria-pressed", name === followed);
    }
    part("card-link").href = linkTo(this.agentUrl, { name: followed, step });
    if (followed !== this.#portrayed) this.#portray(followed);
    if (followed) this.#describe(people.get(followed));
  }

  #summary(person, lens) {
    const mark = person.isIsolated ? "Isolated. " : "";
    const parts = [lens?.of(person)?.word, doingOf(person), this.words.whereIs(person)];
    return mark + parts.filter(Boolean).join(" · ");
  }

  #portray(name) {
    this.#portrayed = name;
    part("follow").value = name ?? "";
    part("card").hidden = !name;
    say(part("told"), name ? `Following ${name}` : "Following nobody");
    if (!name) return;
    say(part("card-name"), name);
    const pen = part("card-portrait").getContext("2d");
    pen.reset();
    pen.drawImage(this.cast.frame(name, "down", 0), 0, 0);
  }

  #describe(person) {
    const { mood, stance, know = [], isIsolated } = person ?? {};
    const thoughts = [mood, stance && `${stance} the policy`, know[0] && `knows ${someOf(know)}`];
    say(part("card-doing"), person ? doingOf(person) : ABSENT);
    say(part("card-place"), person ? this.words.whereIs(person) : "");
    say(part("card-thoughts"), thoughts.filter(Boolean).join(" · "));
    part("card-isolated").hidden = !isIsolated;
  }
}
