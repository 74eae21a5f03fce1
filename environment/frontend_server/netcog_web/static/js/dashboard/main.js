// Follows the run, and draws the panels at the chosen step.

import { getJson } from "../dom.js";
import { Lenses } from "../lenses.js";
import { carry } from "../tabs.js";
import { keepInAddress, linkTo } from "../town/address.js";
import { showStatus, showTrouble, untilLoaded, watchEngine } from "../town/engine.js";
import { clamp } from "../town/geometry.js";
import { makeWords, say } from "../town/words.js";
import { drawCascade } from "./cascade.js";
import { drawNetwork } from "./network.js";
import { drawOpinions } from "./opinions.js";
import { drawSpaces } from "./spaces.js";
import { drawStories, showStoryChoice } from "./stories.js";
import { drawSystems } from "./systems.js";

// After a reply about a growing run, the server is left alone this many times as long as it took.
const REST = 4;
const MS_A_STEP = 120;

const part = (id) => document.getElementById(id);
const urls = part("dashboard").dataset;
const query = new URLSearchParams(location.search);
const words = makeWords(JSON.parse(part("calendar").textContent));
const choice = { asked: query.get("show"), usual: "stance", onChange: draw };
const lenses = new Lenses(part("lens"), part("lens-key"), choice);
/** A step of null follows the run. */
const asked = { step: urls.asked ? Number(urls.asked) : null, story: query.get("story") };
const writeAddress = keepInAddress(() =>
  linkTo(location.pathname, { ...asked, show: lenses.asked }),
);

let status, course, moment;
let [courseIsOf, momentIsOf, restUntil, isFetching] = ["", "", 0, false];

const stepWanted = () => Math.min(asked.step ?? Infinity, course.step);

function learn(news) {
  status = news;
  showStatus(status);
  lenses.learn(status);
  refresh();
}

/** One request at a time, and none while nothing has changed. What fails waits for a poll. */
async function refresh() {
  if (isFetching) return;
  isFetching = true;
  try {
    const version = JSON.stringify([status.step, status.last_event, status.waves, isStopped()]);
    const began = performance.now();
    const isDue = version !== courseIsOf && (isStopped() || began >= restUntil);
    if (isDue) [course, courseIsOf] = [await getJson(urls.course), version];
    for (let wanted = momentWanted(); wanted !== momentIsOf; wanted = momentWanted()) {
      [moment, momentIsOf] = [await getJson(linkTo(urls.moment, { step: stepWanted() })), wanted];
      draw();
    }
    if (isDue) restUntil = performance.now() + REST * (performance.now() - began);
  } catch (error) {
    showTrouble(error);
  }
  isFetching = false;
}

const isStopped = () => status.engine.state === "stopped";
const momentWanted = () => String([stepWanted(), courseIsOf]);

function seek(step) {
  if (!course) return;
  asked.step = step === null ? null : clamp(step, 0, course.step);
  showWhen();
  refresh();
}

let player = null;

/** Go on a step at a time, but never faster than the server answers. */
function play(isPlaying) {
  clearInterval(player);
  player = isPlaying ? setInterval(nextStep, MS_A_STEP) : null;
  part("play").setAttribute("aria-pressed", isPlaying);
  if (isPlaying && stepWanted() >= course.step) seek(0);
}

function nextStep() {
  if (stepWanted() >= course.step) play(false);
  else if (!isFetching) seek(stepWanted() + 1);
}

function showWhen() {
  const step = stepWanted();
  say(part("clock"), words.clock(step));
  say(part("step"), `step ${step} of ${course.step}`);
  Object.assign(part("scrub"), { max: course.step, value: step });
  part("scrub").setAttribute("aria-valuetext", `${words.clock(step)}, step ${step}`);
  part("live").setAttribute("aria-pressed", asked.step === null);
  carry({ step: asked.step, show: lenses.asked });
  writeAddress();
}

function draw() {
  if (!moment) return;
  showWhen();
  const hasStories = status.stories.length > 0;
  const hasMeasures = course.measures.length > 0;
  part("nothing").hidden = hasStories || status.has_opinions || hasMeasures;
  part("systems").hidden = !hasMeasures;
  part("opinions").hidden = !status.has_opinions;
  for (const id of ["stories", "telling"]) part(id).hidden = !hasStories;
  part("talk").hidden = !lenses.hasAny && !moment.ties.length;
  part("lens").hidden = !lenses.hasAny;
  const time = { words, last: course.step, step: moment.step, onPick: seek };
  if (status.has_opinions) drawOpinions(course, moment.point, time);
  drawSpaces(part("spaces"), moment.drawings);
  if (moment.drawings.length) part("play").hidden = false;
  drawSystems(part("systems"), course.measures, time);
  lenses.showKey(moment.people);
  if (hasStories) {
    drawStories(status.stories, course, moment, time);
    drawCascade(showStoryChoice(status.stories, asked.story), moment, words, urls.log);
  }
  // Last, since it fills whatever room the other panels and its own key leave.
  drawNetwork(moment, course.places, lenses.chosen, urls.agent);
  part("dashboard").dataset.step = moment.step;
}

part("scrub").addEventListener("input", (event) => seek(event.target.valueAsNumber));
part("play").addEventListener("click", () => play(player === null));
part("live").addEventListener("click", () => seek(null));
part("listed").addEventListener("toggle", draw);
part("story").addEventListener("change", (event) => {
  asked.story = event.target.value;
  draw();
});
addEventListener("resize", draw);

learn(await untilLoaded(() => getJson(urls.status)));
watchEngine(urls.status, status, learn);
