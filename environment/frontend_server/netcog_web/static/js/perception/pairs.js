// Whatever stands for a pair carries its key, so that one pair lights up in every picture.

/** The same for both orders of the names. */
export const keyOf = (names) => JSON.stringify([...names].sort());

function mark(className, key) {
  for (const node of document.querySelectorAll(`.${className}`)) node.classList.remove(className);
  if (!key) return;
  const names = JSON.parse(key).map((name) => `[data-person="${CSS.escape(name)}"]`);
  for (const node of document.querySelectorAll(`[data-pair="${CSS.escape(key)}"], ${names}`)) {
    node.classList.add(className);
  }
}

export const markChosen = (pair) => mark("chosen", pair && keyOf(pair));

export function watchPairs(root, choose) {
  const keyAt = (event) => event.target.closest("[data-pair]")?.dataset.pair;
  const chooseAt = (event) => {
    if (!keyAt(event)) return;
    event.preventDefault();
    choose(JSON.parse(keyAt(event)));
  };
  for (const type of ["pointerover", "focusin"]) {
    root.addEventListener(type, (event) => mark("lit", keyAt(event)));
  }
  for (const type of ["pointerleave", "focusout"]) root.addEventListener(type, () => mark("lit"));
  root.addEventListener("click", chooseAt);
  root.addEventListener(
    "keydown",
    (event) => ["Enter", " "].includes(event.key) && chooseAt(event),
  );
}
