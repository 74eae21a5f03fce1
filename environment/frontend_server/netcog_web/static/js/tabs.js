// The step, the agent and the chosen symbols go along from one tab of a run to the next.

import { linkTo } from "./town/address.js";

/** What each tab's address calls the things that it takes. */
const NAMES = {
  "town-tab": { step: "step", agent: "follow", show: "show" },
  "dashboard-tab": { step: "step", show: "show" },
  "feeds-tab": { step: "step" },
  "agents-tab": { agent: "name", step: "step" },
  "perception-tab": { agent: "respondent", step: "step" },
};

const tabs = document.getElementById("tabs");
const key = `netcog ${tabs.dataset.run}`;

/** A value of null forgets the earlier one. A tab that has no use for a value passes it on. */
export function carry(changes) {
  const carried = { ...JSON.parse(sessionStorage.getItem(key)), ...changes };
  sessionStorage.setItem(key, JSON.stringify(carried));
  for (const [id, names] of Object.entries(NAMES)) {
    const tab = document.getElementById(id);
    const query = Object.entries(names).map(([what, name]) => [name, carried[what]]);
    if (tab) tab.href = linkTo(tab.pathname, Object.fromEntries(query));
  }
}

const { step, agent } = tabs.dataset;
carry({ ...(step && { step }), ...(agent && { agent }) });
