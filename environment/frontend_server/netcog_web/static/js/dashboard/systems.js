// A chart for each measure of the run's systems, on a scale that fits it.

import { drawChart, INK } from "../charts.js";
import { el, refill } from "../dom.js";

const digits = new Intl.NumberFormat("en-GB", { maximumSignificantDigits: 3, notation: "compact" });
const say = (value) => digits.format(value).replace("-", "−");

export function drawSystems(holder, measures, time) {
  const charts = measures.map(() => el("div", {}));
  const titled = ({ label }, index) =>
    el("figure", {}, el("figcaption", {}, el("h2", {}, label)), charts[index]);
  refill(holder, measures.map(titled));
  measures.forEach(({ points }, index) => {
    const now = points.findLast(([step]) => step <= time.step)?.[1];
    const line = { name: "At this step", pen: INK, isHeld: true, now, points };
    drawChart(charts[index], [line], { ...time, say, levels: levelsOf(points) });
  });
}

/** From 0 or below, to a round number that no value passes. */
function levelsOf(points) {
  const values = points.map(([, value]) => value ?? 0);
  const [low, high] = [-roundUp(-Math.min(...values)), roundUp(Math.max(...values))];
  if (low < 0) return [...new Set([low, 0, high])];
  return [0, (high || 1) / 2, high || 1];
}

function roundUp(value) {
  if (value <= 0) return 0;
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((times) => times * power >= value);
}
