// On an agent's page: their leaning, stance and mood over time.

import { drawChart, INK, PENS } from "./charts.js";
import { makeWords } from "./town/words.js";

const { calendar, step, course } = JSON.parse(document.getElementById("outlook-data").textContent);

function draw() {
  const pens = { stance: INK, mood: PENS[1], leaning: PENS[2] };
  const series = Object.entries(pens).map(([key, pen]) => {
    const now = course.at(-1)[key];
    const points = [...course.map((held) => [held.step, held[key]]), [step, now]];
    return { name: key, pen, now, points, isHeld: true };
  });
  const options = { words: makeWords(calendar), last: step, step, levels: [-1, -0.5, 0, 0.5, 1] };
  drawChart(document.getElementById("outlook-chart"), series, options);
}

draw();
addEventListener("resize", draw);
