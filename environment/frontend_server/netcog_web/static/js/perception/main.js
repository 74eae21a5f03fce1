// Keeps the address, the view and the chosen pair in step.

import { getJson } from "../dom.js";
import { carry } from "../tabs.js";
import { fitted, fromQuery, toQuery } from "./address.js";
import { choices } from "./choices.js";
import { markChosen, watchPairs } from "./pairs.js";
import { scores } from "./scores.js";
import { stage } from "./stage.js";
import { overview, why } from "./why.js";

const part = (id) => document.getElementById(id);
const { viewUrl, pairUrl } = part("choices").dataset;

let view = JSON.parse(part("first-view").textContent);
// Runs ahead of the view while one loads, so that quick changes add up.
let address = view.address;
let loading = new AbortController();
let isDrawn = true;

function go(changes) {
  const wanted = fitted(view, address, changes);
  if (view.respondents.includes(changes.respondent)) carry({ agent: changes.respondent });
  history.pushState(null, "", toQuery(wanted));
  load(wanted);
}

function choosePair(pair) {
  // A walk over many pairs should not fill the history.
  history[address.pair ? "replaceState" : "pushState"](null, "", toQuery({ ...address, pair }));
  load({ ...address, pair });
}

async function load(wanted) {
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  const fetched = async (url) => {
    const body = await getJson(url + toQuery(address), { signal });
    signal.throwIfAborted();
    return body;
  };
  address = wanted;
  part("content").setAttribute("aria-busy", "true");
  try {
    if (
      !isDrawn ||
      toQuery({ ...address, pair: null }) !== toQuery({ ...view.address, pair: null })
    ) {
      isDrawn = false;
      view = await fetched(viewUrl);
      isDrawn = true;
      address = view.address;
      draw();
    }
    const pair = view.sides.some((side) => side.kind === "ties") ? address.pair : null;
    markChosen(pair);
    showWhy(pair && (await fetched(pairUrl)));
    part("problem").hidden = true;
  } catch (error) {
    if (signal.aborted) return;
    // What is on show would pass for the answer to the new choice.
    for (const id of isDrawn ? ["why"] : ["stage", "scores", "why"]) part(id).replaceChildren();
    part("problem").textContent = error.message;
    part("problem").hidden = false;
  }
  part("content").removeAttribute("aria-busy");
}

function draw() {
  const focused = document.activeElement.id;
  part("choices").replaceChildren(...choices(view, go));
  part("stage").replaceChildren(...stage(view));
  part("scores").replaceChildren(...scores(view));
  showWhy(null);
  if (focused) part(focused)?.focus({ preventScroll: true });
}

function showWhy(explanation) {
  const panel = part("why");
  const hadFocus = panel.contains(document.activeElement);
  const content = explanation ? why(view, explanation, go, choosePair) : overview(view);
  panel.replaceChildren(...content);
  panel.classList.toggle("open", Boolean(explanation));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
  // On a narrow screen the panel may have opened over the cell.
  else if (explanation) document.querySelector(".cell:focus")?.scrollIntoView({ block: "nearest" });
}

watchPairs(part("content"), choosePair);
addEventListener("keydown", (event) => event.key === "Escape" && address.pair && choosePair(null));
addEventListener("popstate", () => load(fromQuery(location.search)));
draw();
load(address);
