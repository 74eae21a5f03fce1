// The conversation network at a step, with the chosen lens's symbol for each person.

import { refill, svg } from "../dom.js";
import { BLANK, shapesOf } from "../symbols.js";
import { linkTo } from "../town/address.js";
import { clamp } from "../town/geometry.js";
import { say } from "../town/words.js";

const MOST_NAMED = 30;

export function drawNetwork({ people, ties, groups, step }, places, lens, agentUrl) {
  const holder = document.getElementById("network");
  const note = `People: ${people.length}. Pairs that have talked so far: ${ties.length}`;
  say(document.getElementById("network-note"), note);
  const { clientWidth: width, clientHeight: height } = holder;
  const isNamed = people.length <= MOST_NAMED;
  const [across, down] = isNamed ? [36, 26] : [12, 12];
  const spots = people.map(({ name }) => {
    const [x, y] = places[name];
    const spot = [width / 2 + x * (width / 2 - across), height / 2 - y * (height / 2 - down)];
    return spot.map((value) => value.toFixed(1)).join(" ");
  });
  const scale = clamp(Math.sqrt((width * height) / people.length) / 46, 0.4, 1.2).toFixed(2);
  const node = (person, index) => {
    const symbol = lens?.of(person);
    const title = [person.name, groups[person.name], symbol?.word].filter(Boolean).join(", ");
    return svg(
      "a",
      { href: linkTo(agentUrl, { name: person.name, step }), tabindex: -1 },
      svg("title", {}, title),
      svg(
        "g",
        { transform: `translate(${spots[index]}) scale(${scale})` },
        shapesOf(symbol ?? BLANK),
        isNamed && svg("text", { y: 17 }, person.name.split(" ")[0]),
      ),
    );
  };
  const d = ties.map(([one, other]) => `M${spots[one]}L${spots[other]}`).join("");
  const faintness = clamp(12 / Math.sqrt(ties.length), 0.12, 0.6).toFixed(2);
  const edges = svg("path", { class: "ties", d, "stroke-opacity": faintness });
  refill(
    holder,
    svg("svg", { width, height, role: "img", "aria-label": note }, edges, people.map(node)),
  );
}
