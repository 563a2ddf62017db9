/** A query's terms, and how common each is among the texts that are searched. */
export interface TermStatistics {
  terms: readonly string[];
  /** For each term, how many texts hold it. */
  frequencies: readonly number[];
  /** How many texts there are. */
  total: number;
  /** The terms of each of the query's sentences, where a text need answer only one of them. */
  sentences?: readonly (readonly string[])[];
}

/** A text that may answer a query. */
export interface Contender {
  terms: readonly string[];
  /** The cosine of its vector and the query's, if both have one. */
  similarity?: number | undefined;
}

/** How well one text matches, on scales where the best of its rivals has 1. */
export interface Match {
  /** What each of the query's terms adds to `keywords`. */
  byTerm: number[];
  /** BM25. */
  keywords: number;
  /** Nearness in meaning, where an average rival has 0. Without vectors it repeats `keywords`. */
  meaning: number;
  /** Both together, from 0 to 1. */
  relevance: number;
  /** The share of the query or of a sentence that the text holds, rare terms counting most. Rivals do not change it. */
  coverage: number;
}

const SATURATION = 1.2;
/** Lower than BM25's usual 0.75: among short texts, a longer one says more rather than the same at length. */
const LENGTH_PENALTY = 0.4;
/** Keywords have their full say against vectors only if some text holds this share of the query, not one stray term. */
const CONVINCING_COVERAGE = 0.5;
/** One word is the whole of "Thanks!", and does not make a text its answer. */
const LEAST_SHARED_TERMS = 2;
/** Keeps a trifling difference between a few similar texts from being stretched over the whole scale. */
const LEAST_SPREAD = 0.1;

/** Scores texts by keywords and by meaning. Scores are fused rather than ranks, so a clear winner stays clear. */
export function fuse(statistics: TermStatistics, contenders: readonly Contender[]): Match[] {
  const { terms, frequencies, total } = statistics;
  const everything = terms.map((_, place) => place);
  const sentences = (statistics.sentences ?? []).map((own) => everything.filter((at) => own.includes(terms[at] ?? '')));
  const rarities = frequencies.map((frequency) => rarity(frequency, total));
  const scores = bm25(terms, rarities, contenders);
  const meaningOf = meaningScale(contenders);
  const whole = sum(rarities) || 1;
  const hasVectors = contenders.some(({ similarity }) => similarity !== undefined);
  const convincing = hasVectors ? (CONVINCING_COVERAGE * whole) / (1 + SATURATION) : 0;
  const best = Math.max(largest(scores.map(sum)), convincing) || 1;

  return scores.map((score, index) => {
    const byTerm = score.map((part) => part / best);
    const keywords = sum(byTerm);
    const similarity = contenders[index]?.similarity;
    const meaning = similarity === undefined ? keywords : meaningOf(similarity);
    const answered = sentences.filter((places) => places.filter((place) => score[place]).length >= LEAST_SHARED_TERMS);
    const coverage = largest([everything, ...answered].map((places) => shareHeld(places, rarities, score)));
    return { byTerm, keywords, meaning, relevance: (keywords + Math.max(meaning, 0)) / 2, coverage };
  });
}

/** The total of some numbers. */
export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function largest(numbers: readonly number[]): number {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}

/** How much of some of the query's terms, given by their places, a text holds. */
function shareHeld(places: number[], rarities: number[], score: number[]): number {
  const weight = (among: number[]): number => sum(among.map((place) => rarities[place] ?? 0));
  return weight(places.filter((place) => score[place])) / (weight(places) || 1);
}

/** Unlike BM25's own, it never nears zero, where small differences between common terms would become large ratios. */
function rarity(frequency: number, total: number): number {
  return Math.log(1 + total / (frequency + 0.5));
}

function bm25(terms: readonly string[], rarities: number[], contenders: readonly Contender[]): number[][] {
  const places = new Map(terms.map((term, place) => [term, place]));
  const usualLength = sum(contenders.map((contender) => contender.terms.length)) / contenders.length || 1;
  return contenders.map((contender) => {
    const counts = terms.map(() => 0);
    for (const term of contender.terms) {
      const place = places.get(term);
      if (place !== undefined) counts[place] = (counts[place] ?? 0) + 1;
    }
    const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * contender.terms.length) / usualLength);
    return counts.map((count, place) => ((rarities[place] ?? 0) * count) / (count + damping));
  });
}

/** Each embedder has its own range of cosines, so the scale is taken from the contenders themselves. */
function meaningScale(contenders: readonly Contender[]): (similarity: number) => number {
  const similarities = contenders.flatMap(({ similarity }) => similarity ?? []);
  const best = largest(similarities);
  const spread = Math.max(best - sum(similarities) / similarities.length, LEAST_SPREAD);
  return (similarity) => 1 - (best - similarity) / spread;
}
