// On an agent's page: their character, and their plan scrolled to the present.

import { makeCast } from "./art/characters.js";

const canvas = document.getElementById("portrait");
const roster = JSON.parse(document.getElementById("roster").textContent);
const sprite = makeCast(roster).frame(canvas.dataset.name, "down", 0);
canvas.width = sprite.width;
canvas.height = sprite.height;
canvas.getContext("2d").drawImage(sprite, 0, 0);

const now = document.querySelector(".plan [aria-current]");
if (now) now.closest(".plan").scrollTop = now.offsetTop - 80;
