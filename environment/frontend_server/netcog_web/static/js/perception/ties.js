// Beliefs about ties beside the true ties: in one wave, or in two with what changed.

import { el, svg } from "../dom.js";
import { graph } from "./graph.js";
import { matrix } from "./matrix.js";
import { castKeys, castOf, legend, panel, sideBySide, stateKey } from "./panel.js";
import { believer, counted } from "./words.js";

export function ties(view, side, layout) {
  const cast = castOf(view, side);
  const believed = side.pairs.map((pair) => ({
    ...pair,
    state: pair.outcome,
    detail: view.labels[pair.label]?.title,
  }));
  const real = side.pairs.map((pair) => ({ ...pair, state: pair.is_tied ? "tied" : "untied" }));
  const tally = (key) => counted(side.pairs.filter((pair) => pair[key]).length, "tie");
  const isUnanswered = side.pairs.every((pair) => pair.said === null);
  const rule = view.respondent ? "" : ", by at least half";
  return [
    legend(
      ["hit", "miss", "false_alarm", "missing"].map((state) => stateKey(state, believed)),
      believed.some((pair) => pair.state === "unasked") && stateKey("unasked", believed),
      view.respondent && ownKey(),
      castKeys(view, cast),
    ),
    sideBySide(
      network(
        view,
        layout,
        believed,
        cast,
        `What ${believer(view)} believes`,
        isUnanswered ? "is unknown" : tally("said") + rule,
      ),
      network(view, layout, real, cast, "What is true", `${tally("is_tied")} · ${side.truth}`),
    ),
  ];
}

export function changes(view, layout) {
  const [before, after] = view.sides;
  const cast = castOf(view, after);
  const changed = (key) =>
    after.pairs.map((pair, index) => ({
      ...pair,
      state:
        key === "said" && [before.pairs[index].outcome, pair.outcome].includes("unasked")
          ? "unasked"
          : change(before.pairs[index][key], pair[key]),
    }));
  const part = (pairs, states, title, detail) =>
    network(view, layout, pairs, cast, title, detail, states);
  const wave = (side, title) => [
    el("h2", {}, `${title}: wave ${side.wave}, ${side.time}`),
    ...ties(view, side, layout),
  ];
  const [first, second] = view.comparison.shock ? ["Before", "After"] : ["First", "Second"];
  const states = ["gained", "lost", "kept"];
  return [
    el("h2", {}, `What changed from ${before.wave} to ${after.wave}`),
    el(
      "div",
      { id: "changes" },
      sideBySide(
        part(
          changed("said"),
          [...states, "missing", "unasked"],
          `In what ${believer(view)} believes`,
          "",
        ),
        part(changed("is_tied"), states, "In the truth", after.truth),
      ),
    ),
    ...wave(before, first),
    ...wave(after, second),
  ];
}

function change(was, is) {
  if (was === null || is === null) return "missing";
  if (was === is) return is ? "kept" : "untied";
  return is ? "gained" : "lost";
}

function network(view, layout, pairs, cast, title, detail, keyed = []) {
  const occurs = (state) =>
    !["missing", "unasked"].includes(state) || pairs.some((pair) => pair.state === state);
  return panel(
    title,
    detail,
    keyed.length > 0 && legend(keyed.filter(occurs).map((state) => stateKey(state, pairs))),
    graph(layout, pairs, cast, `${title}, as a graph`),
    matrix(view.people, pairs, cast, `${title}, as a matrix`),
  );
}

const ownKey = () =>
  el(
    "li",
    {},
    svg(
      "svg",
      { class: "swatch", viewBox: "-7 -7 40 14", width: 40, height: 14, "aria-hidden": "true" },
      svg("rect", { class: "own-band", x: -6, y: -6, width: 12, height: 12, rx: 2 }),
      svg("g", { class: "edge tied own" }, svg("path", { class: "ink", d: "M12 0h19" })),
    ),
    "own pairs",
  );
