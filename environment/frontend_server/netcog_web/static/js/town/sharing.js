// Taking a moment away: as a link, or as a picture.

import { el } from "../dom.js";
import { say } from "./words.js";

const NOTICE_MS = 1500;

export async function copyLink(button, address) {
  const { href } = new URL(address, location.href);
  try {
    await navigator.clipboard.writeText(href);
  } catch {
    // Only a secure page has a clipboard, and one that is served to a network may not be.
    prompt("Copy this link:", href);
    return;
  }
  say(button, "Copied");
  say(document.getElementById("told"), "The link is copied");
  setTimeout(() => say(button, "Copy link"), NOTICE_MS);
}

export async function savePicture(stage, name, title) {
  const href = URL.createObjectURL(await stage.toBlob(title));
  el("a", { href, download: `${name}.png` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
