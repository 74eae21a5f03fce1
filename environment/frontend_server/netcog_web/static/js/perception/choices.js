// The row of menus.

import { el } from "../dom.js";

export function choices(view, go) {
  const { address, waves } = view;
  const menu = (key, title, options, chosen = address[key], meaning = (value) => value) =>
    el(
      "label",
      {},
      title,
      el(
        "select",
        { id: key, onchange: (event) => go({ [key]: meaning(event.target.value) || null }) },
        options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
      ),
    );
  const asked = waves.find((wave) => wave.id === address.wave).questions;
  const others = waves.filter(
    (wave) => wave.id !== address.wave && wave.questions.includes(address.question),
  );
  const askedTruth = view.truths.find((truth) => truth.is_asked)?.key;
  return [
    menu("wave", "Wave", waves.map(waveOption)),
    menu("respondent", "Respondent", respondentOptions(view)),
    menu(
      "question",
      "Instrument",
      asked.map((question) => [question, view.questions[question]]),
    ),
    view.truths.length > 0 &&
      menu(
        "truth",
        "Truth",
        view.truths.map(({ key, label, is_asked }) => [
          key,
          is_asked ? `${label} · as asked` : label,
        ]),
        view.truths.find((truth) => truth.is_shown)?.key,
        // Left out of the address, the truth follows the question from wave to wave.
        (key) => (key === askedTruth && !address.compare ? null : key),
      ),
    others.length > 0 && menu("compare", "Compare with", [["", "none"], ...others.map(waveOption)]),
    shockButton(view, go),
  ].filter(Boolean);
}

const waveOption = ({ id, time, control }) => [id, `${id} · ${control ? "control" : time}`];

function respondentOptions(view) {
  if (view.is_sampled) return view.respondents.map((name) => [name, name]);
  const names = view.people.map((person) => person.name).sort();
  const shown = (name) => (view.respondents.includes(name) ? name : `${name} (not asked)`);
  return [["everyone", "Everyone's consensus"], ...names.map((name) => [name, shown(name)])];
}

function shockButton({ across_shock: across, address }, go) {
  // If this question was not asked on both sides, one that was takes its place.
  // A network of all time never loses a tie, so recent talk is better for seeing a shock.
  const better = address.question === "micro_tie_interaction" && "micro_tie_recent";
  const question = [better, address.question, "micro_tie_interaction", ...Object.keys(across)].find(
    (one) => one in across,
  );
  if (!question) return null;
  const [wave, compare] = across[question];
  const isOn = address.wave === wave && address.compare === compare;
  const onclick = () => go(isOn ? { compare: null } : { wave, compare, question });
  return el(
    "button",
    { id: "across-shock", type: "button", "aria-pressed": String(isOn), onclick },
    "Across the shock",
  );
}
