/**
 * Adds a conversation's turns as one user's memories, a thread for each date, and asks its questions.
 * For each question, gives the share of its evidence among the first `k` results, for each `k` of `depths`.
 */
export async function recallScores(reach, { id: user, turns, questions }, depths) {
  const turnIds = new Map();
  for (const { id, speaker, date, text } of turns) {
    const added = await reach.memory.add({ user, text: `${speaker}: ${text}`, thread: date, at: new Date(date) });
    turnIds.set(added.id, id);
  }
  const scores = [];
  for (const { question, evidence } of questions) {
    const found = await reach.memory.search({ user, query: question, limit: Math.max(...depths) });
    const ids = found.map(({ id }) => turnIds.get(id));
    scores.push(
      depths.map((depth) => evidence.filter((id) => ids.slice(0, depth).includes(id)).length / evidence.length),
    );
  }
  return scores;
}

/** The mean of each column. */
export function means(scores) {
  return scores[0].map((_, column) => scores.reduce((sum, row) => sum + row[column], 0) / scores.length);
}
