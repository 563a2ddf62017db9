/** A memory store such as a user might write: it keeps everything in Maps and offers it all as candidates. */
export function mapStore() {
  const scopes = new Map();
  const rowsOf = (scope) => scopes.get(scope) ?? scopes.set(scope, new Map()).get(scope);
  const select = (scope, { since = -Infinity, until = Infinity, ...fields }) =>
    [...rowsOf(scope).values()].filter(({ memory }) => {
      const matches = Object.entries(fields).every(([field, value]) => value === undefined || memory[field] === value);
      return matches && memory.at >= since && memory.at < until;
    });
  const live = (rows) => rows.filter(({ memory }) => !memory.supersededBy);

  return {
    async put(scope, memories) {
      for (const { terms, ...memory } of memories) {
        const old = rowsOf(scope).get(memory.id);
        const position = old?.position ?? select(scope, { thread: memory.thread }).length;
        rowsOf(scope).set(memory.id, { ...(old?.memory.text === memory.text && old), memory, terms, position });
      }
    },
    async list(scope, filter) {
      return { items: select(scope, filter).map(({ memory }) => memory), next: null };
    },
    async remove(scope, ids) {
      return ids.filter((id) => rowsOf(scope).delete(id)).length;
    },
    async unembedded(scope, embedder, limit) {
      const rows = live(select(scope, {})).filter((row) => row.embedder !== embedder);
      return rows.slice(0, limit).map(({ memory }) => memory);
    },
    async setVectors(scope, embedder, vectors) {
      for (const [id, vector] of vectors) Object.assign(rowsOf(scope).get(id) ?? {}, { embedder, vector });
    },
    async search(scope, { terms, embedding, filter }) {
      const all = select(scope, {});
      const cosine = (vector) => vector.reduce((sum, value, place) => sum + value * embedding.vector[place], 0);
      const candidates = live(select(scope, filter)).map(({ memory, terms, position, embedder, vector }) => {
        const similarity = embedding && embedder === embedding.embedder ? cosine(vector) : undefined;
        return { ...memory, terms, position, similarity };
      });
      const frequencies = terms.map((term) => all.filter((row) => row.terms.includes(term)).length);
      return { candidates, frequencies, total: all.length };
    },
  };
}
