// Each story's curve, the turnout of gatherings, and the choice of a story.

import { drawChart, FAINT, PENS, percent } from "../charts.js";
import { el, refill, svg } from "../dom.js";
import { say } from "../town/words.js";

const part = (id) => document.getElementById(id);

export function drawStories(stories, { points }, moment, time) {
  const curves = stories.map(({ label, step }, index) => ({
    name: label,
    pen: PENS[index] ?? FAINT,
    now: moment.point.knows[label],
    points: [[step, 0], ...points.map((point) => [point.step, point.knows[label]])],
  }));
  const levels = [0, 0.25, 0.5, 0.75, 1];
  drawChart(part("curves"), curves, { ...time, levels, say: percent, height: 170 });

  const gatherings = moment.stories.filter((story) => story.turnout);
  part("gatherings").hidden = !gatherings.length;
  refill(part("turnout"), turnoutTable(gatherings, moment.step, time.words));
}

function turnoutTable(gatherings, step, words) {
  const most = Math.max(1, ...gatherings.map(({ turnout }) => turnout.invited));
  const bar = (value) => svg("rect", { width: `${(100 * value) / most}%`, height: "100%" });
  const cell = (value) =>
    el("td", {}, el("b", {}, value), svg("svg", { "aria-hidden": "true" }, bar(value)));
  const row = ({ label, text, start, turnout, in_all }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row", title: text }, label, el("span", {}, words.clock(start))),
      [turnout.invited, turnout.accepted].map(cell),
      step < start
        ? el("td", { colspan: 2, class: "soft" }, "not yet")
        : [cell(turnout.present), el("td", { class: "number" }, in_all)],
    );
  const heads = ["Invited", "Accepted", "Present"].map((text) => el("th", { scope: "col" }, text));
  const inAll = el("th", { scope: "col", class: "number" }, "In all");
  const head = el("thead", {}, el("tr", {}, el("td"), heads, inAll));
  return el("table", {}, head, el("tbody", {}, gatherings.map(row)));
}

/** Returns the label of the story that was asked for, or else of the first. */
export function showStoryChoice(stories, asked) {
  const story = stories.find(({ label }) => label === asked) ?? stories[0];
  refill(
    part("story"),
    stories.map(({ label }) => el("option", { value: label }, label)),
  );
  part("story").value = story.label;
  say(part("story-text"), story.text);
  return story.label;
}
