// The choice of what people's symbols show, and the key to them.

import { el, refill } from "./dom.js";
import { iconOf, lensesFor, tally } from "./symbols.js";

export class Lenses {
  #lenses = [];

  /** `asked` is the key that the user chose, or null for the first of `usual` that there is. */
  constructor(select, list, { asked, usual, canBeOff, onChange }) {
    Object.assign(this, { select, list, asked, usual, canBeOff });
    select.addEventListener("change", () => {
      this.asked = select.value;
      onChange();
    });
  }

  get chosen() {
    if (this.canBeOff && this.asked === "nothing") return null;
    const byKey = (key) => this.#lenses.find((lens) => lens.key === key);
    return byKey(this.asked) ?? byKey(this.usual) ?? this.#lenses[0] ?? null;
  }

  get hasAny() {
    return this.#lenses.length > 0;
  }

  learn(status) {
    this.#lenses = lensesFor(status);
    const options = this.#lenses.map(({ key, title }) => el("option", { value: key }, title));
    refill(this.select, options, this.canBeOff && el("option", { value: "nothing" }, "Nothing"));
    this.select.value = this.chosen?.key ?? "nothing";
  }

  showKey(people) {
    const row = ([symbol, count]) =>
      el("li", {}, iconOf(symbol), el("span", {}, symbol.word), el("b", {}, count));
    refill(this.list, this.chosen ? tally(this.chosen, people).map(row) : []);
  }
}
