// The address holds the whole state of the page.

const SINGLE = ["wave", "respondent", "question", "truth", "compare", "step"];

export function toQuery(address) {
  const given = SINGLE.filter((key) => address[key]).map((key) => [key, address[key]]);
  const pair = (address.pair ?? []).map((name) => ["pair", name]);
  return `?${new URLSearchParams([...given, ...pair])}`;
}

export function fromQuery(search) {
  const query = new URLSearchParams(search);
  const pair = query.has("pair") ? query.getAll("pair") : null;
  return { ...Object.fromEntries(SINGLE.map((key) => [key, query.get(key)])), pair };
}

/** The address after a change, without whatever the change has made impossible. */
export function fitted(view, address, changes) {
  const next = { ...address, ...changes };
  const waveOf = (id) => view.waves.find((wave) => wave.id === id);
  const [wave, other] = [waveOf(next.wave), waveOf(next.compare)];
  if (wave && !wave.questions.includes(next.question)) next.question = null;
  if (other === wave || !other?.questions.includes(next.question)) next.compare = null;
  const isOffered = [wave, next.compare && other].every(
    (one) => !one || one.truths.includes(next.truth),
  );
  const movesWaves = "wave" in changes || "compare" in changes;
  if (next.question !== address.question || (movesWaves && !isOffered)) next.truth = null;
  return next;
}
