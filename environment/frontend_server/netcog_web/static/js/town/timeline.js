// The controls under the map, and the marks of waves, shocks, acts and gatherings.

import { el, refill, svg } from "../dom.js";
import { linkTo, momentLink } from "./address.js";
import { roomOf, say, turnOf, whoseIs } from "./words.js";

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 180, 360];
const GAP = 4;
const THUMB = 16;
const FEWEST_BARS = 80;

const part = (id) => document.getElementById(id);

/** A large town has protests by the dozen. All their calls are one mark, as are those held at once. */
function merged(turns) {
  const keyOf = (turn) => {
    if (turn.type !== "protest") return turn;
    return turn.kind === "held" ? turn.step : "called";
  };
  return [...Map.groupBy(turns, keyOf).values()].map((all) => ({ ...all[0], count: all.length }));
}

export class Timeline {
  #marks = [];
  #marksShow = "";

  constructor(player, words, perceptionUrl) {
    Object.assign(this, { player, words, perceptionUrl });
    const speeds = [...new Set([...SPEEDS, player.speed])].sort((one, other) => one - other);
    const option = (value) => el("option", { value }, `${value} step${value === 1 ? "" : "s"}/s`);
    part("speed").append(...speeds.map(option));
    part("speed").value = player.speed;
    part("speed").addEventListener("change", (event) => {
      player.speed = Number(event.target.value);
      player.onChange();
    });
    part("play").addEventListener("click", () => player.toggle());
    part("live").addEventListener("click", () => player.goLive());
    part("scrub").addEventListener("input", (event) => player.seek(event.target.valueAsNumber));
    part("jump").addEventListener("submit", (event) => {
      event.preventDefault();
      player.seek(part("jump-step").valueAsNumber);
    });
    new ResizeObserver(() => this.#arrange()).observe(part("ticks"));
  }

  show() {
    const { step, head, mode, isGoing } = this.player;
    const clock = this.words.clock(step);
    say(part("play"), isGoing ? "Pause" : "Play");
    part("live").setAttribute("aria-pressed", mode === "live");
    say(part("clock"), clock);
    say(part("step"), `step ${step} of ${head}`);
    Object.assign(part("scrub"), { max: head, value: step });
    part("scrub").setAttribute("aria-valuetext", `${clock}, step ${step}`);
    part("jump-step").max = head;
  }

  learn({ waves, shocks, buzz, step: head }, turns) {
    const past = merged([...shocks, ...turns].filter((turn) => turn.step <= head));
    // Made anew only when they change, or each poll would take the focus from them.
    const shows = JSON.stringify([waves, past]);
    if (shows !== this.#marksShow) {
      this.#marksShow = shows;
      this.#marks = [...waves.map((wave) => this.#wave(wave)), ...past.map(this.#turn, this)];
      this.#marks.sort((one, other) => one.step - other.step);
      part("marks").replaceChildren(...this.#marks.map((mark) => mark.chip));
      part("ticks").replaceChildren(...this.#marks.map((mark) => mark.tick));
    }
    this.#arrange();
    this.#showBuzz(buzz, head);
  }

  /** A bar for each quarter hour, where a mark for each hearing would bury the others. */
  #showBuzz(buzz, head) {
    const width = Math.min(this.words.stepsAnHour / 4, head / FEWEST_BARS);
    const most = Math.max(...buzz.flatMap(({ heard, accepted }) => [heard, accepted]));
    const bar = (kind, x, count) =>
      svg("rect", { class: kind, x, y: most - count, width: width / 2, height: count });
    const pair = ({ step, heard, accepted }) => {
      const title = `${this.words.clock(step)}: ${heard} first hearings, ${accepted} acceptances`;
      const bars = [bar("heard", step, heard), bar("rsvp", step + width / 2, accepted)];
      return svg("g", {}, svg("title", {}, title), bars);
    };
    part("buzz-key").hidden = !buzz.length;
    if (!buzz.length) return;
    part("buzz").setAttribute("viewBox", `0 0 ${head || 1} ${most}`);
    refill(part("buzz"), buzz.map(pair));
  }

  #wave({ name, step }) {
    const title = `Perceived against true in the wave ${name}`;
    const href = linkTo(this.perceptionUrl, { wave: name });
    const onward = el("a", { class: "onward", href, title, "aria-label": title }, "↗");
    return this.#mark("wave", step, name, `Wave ${name}`, momentLink(step), onward);
  }

  #turn(turn) {
    return this.#mark(
      turn.kind,
      turn.step,
      ...turnOf(turn),
      momentLink(turn.step, whoseIs(turn), roomOf(turn)),
    );
  }

  #mark(kind, step, text, meaning, href, ...more) {
    const title = `${meaning}: ${this.words.clock(step)}, step ${step}`;
    const link = el("a", { href, title, "aria-label": title }, text);
    return { step, chip: el("li", { class: kind }, link, more), tick: el("i", { class: kind }) };
  }

  /** A tick is at its step exactly. Its chip is as near as its neighbours allow. */
  #arrange() {
    const room = part("ticks").clientWidth;
    const widths = this.#marks.map(({ chip }) => chip.offsetWidth + GAP);
    let [used, toCome] = [0, widths.reduce((sum, width) => sum + width, 0)];
    this.#marks.forEach(({ step, chip, tick }, index) => {
      const at = THUMB / 2 + ((room - THUMB) * step) / (this.player.head || 1);
      const left = Math.max(used, Math.min(at - widths[index] / 2, room - toCome));
      tick.style.left = `${at}px`;
      chip.style.marginLeft = `${left - used}px`;
      used = left + widths[index];
      toCome -= widths[index];
    });
  }
}
