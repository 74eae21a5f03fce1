// The four charts of opinion.

import { drawChart, FAINT, INK, PENS } from "../charts.js";
import { say } from "../town/words.js";

const BOTH_WAYS = [-1, -0.5, 0, 0.5, 1];
const CEILINGS = [0.1, 0.2, 0.5, 1];

const part = (id) => document.getElementById(id);

export function drawOpinions({ points, waves, problem }, now, time) {
  const line = (name, pen, read) => ({
    name,
    pen,
    now: read(now),
    points: points.map((point) => [point.step, read(point)]),
  });
  const draw = (id, series, levels = BOTH_WAYS) => drawChart(part(id), series, { ...time, levels });

  // Everyone has a mood, so these are all the groups, and each keeps its pen throughout.
  const groups = [...new Set(points.flatMap((point) => Object.keys(point.moods)))].sort();
  for (const [id, overall] of Object.entries({ stances: "mean_stance", moods: "mean_mood" })) {
    const lines = groups.map((group) => line(group, FAINT, (point) => point[id][group]));
    draw(id, [...toldApart(lines), line("Everyone", INK, (point) => point[overall])]);
  }

  const highest = Math.max(...points.map((point) => point.polarisation));
  const ceiling = CEILINGS.find((level) => level >= highest) ?? 1;
  const spread = line("Everyone with a stance", INK, (point) => point.polarisation);
  draw("polarisation", [spread], [0, ceiling / 2, ceiling]);

  const wave = waves.findLast(({ step }) => step <= now.step);
  const perceived = {
    name: `Perceived by third parties${wave ? `, wave ${wave.name}` : ""}`,
    pen: PENS[1],
    isDots: true,
    now: wave?.value,
    points: waves.map(({ step, value }) => [step, value]),
  };
  const real = line("True network", INK, (point) => point.assortativity);
  draw("assortativity", waves.length ? [real, perceived] : [real]);
  const hint = waves.length
    ? ""
    : "A survey wave after the announcement adds the perceived network.";
  say(part("waves-note"), problem ?? hint);
}

/** With more groups than pens, only the two that end furthest apart are picked out. */
function toldApart(lines) {
  if (lines.length <= PENS.length) return lines.map((one, index) => ({ ...one, pen: PENS[index] }));
  const end = (one) => one.points.at(-1)[1] ?? 0;
  const [lowest, ...others] = lines.toSorted((one, other) => end(one) - end(other));
  const highest = others.pop();
  return [
    ...others.map((one) => ({ ...one, name: null })),
    { ...highest, name: `Highest of ${lines.length}: ${highest.name}`, pen: PENS[0] },
    { ...lowest, name: `Lowest: ${lowest.name}`, pen: PENS[1] },
  ];
}
