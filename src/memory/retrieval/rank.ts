import type { Candidate } from '../../store/memory-store.js';
import { fuse, type Match, sum, type TermStatistics } from './fusion.js';
import type { Period } from './period.js';

/** What a ranking knows of the query. */
export interface Question extends TermStatistics {
  text: string;
  /** The time that the query names. */
  period: Period | undefined;
  now: number;
}

/** A candidate and how well it does. */
export interface Ranked {
  candidate: Candidate;
  match: Match;
  score: number;
}

/** How many memories on either side make up a memory's context. */
export const AROUND = 2;

const DAY_MS = 86_400_000;
/** People tell of things after they happen, so a period's pull fades slowly after it and quickly before it. */
export const FADE_BEFORE_MS = 2 * DAY_MS;
export const FADE_AFTER_MS = 7 * DAY_MS;

/** What each signal is worth at its strongest. docs/memory.md says how these were chosen. */
const WEIGHT = {
  keywords: 1.5,
  meaning: 2,
  /** The query's terms may be spread over several turns. */
  context: 2,
  /** The thread's best match: an answer tends to be where the subject came up. */
  thread: 3,
  /** "Yes, since March" holds no word of the question that it answers. */
  reply: 2.3,
  speaker: 1.8,
  period: 4.5,
  /** The query asks when, and the text says when. */
  time: 2,
  /** "Thanks!" answers nothing. */
  substance: 1.8,
};
const FULL_SCORE = sum(Object.values(WEIGHT));

const FRESH_DAYS = 7;
const AGE_HALF_LIFE_DAYS = 30;
/** However old, a memory keeps this much of its score, so a relevant one stays above a fresh irrelevant one. */
const AGED_SHARE = 0.88;
const SUBSTANTIAL_TERMS = 24;

const SPEAKER = /^([\p{L}\p{N} .'_-]{1,40})(?:: |：)/u;
const ASKS_WHEN =
  /^\W*when\b|\bhow long\b|\b(?:what|which) (?:year|month|date|day)\b|什么时候|何时|哪[天年]|几[月号]|多久/i;
const SAYS_WHEN =
  /\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|\d{4}|(?:year|month|week|weekend)s?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|last night)\b|[昨今明前][天晚年]|去年|[上下]个?[周月]|星期|周[一二三四五六日末]|\d[年月日号]/i;

/** Orders candidates, best first, with scores between 0 and 1. */
export function rank(question: Question, candidates: Candidate[]): Ranked[] {
  const matches = fuse(question, candidates);
  const entries = candidates.map((candidate, index) => ({ candidate, match: matches[index] as Match, score: 0 }));
  const cues = { asksWhen: ASKS_WHEN.test(question.text), speaker: speakerNamed(question.text, candidates) };

  for (const thread of byThread(entries)) {
    const best = thread.values().reduce((most, { match }) => Math.max(most, match.relevance), 0);
    for (const entry of thread.values()) {
      const { candidate, match } = entry;
      const total =
        WEIGHT.keywords * match.keywords +
        WEIGHT.meaning * match.meaning +
        WEIGHT.thread * best +
        contextScore(candidate.position, thread, question.terms.length) +
        cueScore(candidate, cues) +
        WEIGHT.period * nearness(candidate.at, question.period);
      entry.score = squash(total / FULL_SCORE) * freshness(candidate, question);
    }
  }
  return entries.sort((left, right) => right.score - left.score || right.candidate.at - left.candidate.at);
}

/** Each thread's entries by position. A memory without a thread makes one of its own. */
function byThread(entries: Ranked[]): Map<number, Ranked>[] {
  const threads = Map.groupBy(entries, (entry) => entry.candidate.thread ?? entry);
  return [...threads.values()].map((thread) => new Map(thread.map((entry) => [entry.candidate.position, entry])));
}

function contextScore(position: number, thread: Map<number, Ranked>, termCount: number): number {
  const strongest = new Float64Array(termCount);
  for (let offset = -AROUND; offset <= AROUND; offset++) {
    const byTerm = thread.get(position + offset)?.match.byTerm ?? [];
    for (let term = 0; term < byTerm.length; term++)
      strongest[term] = Math.max(strongest[term] as number, byTerm[term] as number);
  }
  const context = strongest.reduce((total, part) => total + part, 0);
  const previous = thread.get(position - 1);
  const asked = previous && /[?？]/.test(previous.candidate.text) ? previous.match.relevance : 0;
  return WEIGHT.context * context + WEIGHT.reply * asked;
}

function cueScore({ text, terms }: Candidate, cues: { asksWhen: boolean; speaker: string | undefined }): number {
  const substance = Math.log1p(Math.min(terms.length, SUBSTANTIAL_TERMS)) / Math.log1p(SUBSTANTIAL_TERMS);
  const spoke = cues.speaker !== undefined && speakerOf(text) === cues.speaker;
  const saysWhen = cues.asksWhen && SAYS_WHEN.test(text);
  return WEIGHT.substance * substance + WEIGHT.speaker * Number(spoke) + WEIGHT.time * Number(saysWhen);
}

function speakerOf(text: string): string | undefined {
  return SPEAKER.exec(text)?.[1]?.toLowerCase();
}

/** The one speaker that the query names. If it names several, any of them may have said it. */
function speakerNamed(query: string, candidates: Candidate[]): string | undefined {
  const spaced = (text: string): string =>
    ` ${text
      .replace(/[^a-z0-9]/g, ' $& ')
      .replace(/\s+/g, ' ')
      .trim()} `;
  const words = spaced(query.toLowerCase());
  const speakers = new Set(candidates.flatMap(({ text }) => speakerOf(text) ?? []));
  const named = [...speakers].filter((speaker) => words.includes(spaced(speaker)));
  return named.length === 1 ? named[0] : undefined;
}

function nearness(at: number, period: Period | undefined): number {
  if (!period) return 0;
  if (at < period.since) return Math.exp((at - period.since) / FADE_BEFORE_MS);
  return Math.exp(Math.min(period.until - at, 0) / FADE_AFTER_MS);
}

/** Age does not count against a document, nor when the query says what time it wants. */
function freshness({ at, kind }: Candidate, { now, period }: Question): number {
  const days = (now - at) / DAY_MS - FRESH_DAYS;
  if (days <= 0 || period || kind === 'passage') return 1;
  return AGED_SHARE + (1 - AGED_SHARE) * 0.5 ** (days / AGE_HALF_LIFE_DAYS);
}

/** Nearly the same number up to a half, but never outside 0 and 1. */
function squash(value: number): number {
  return Math.tanh(Math.max(value, 0));
}
