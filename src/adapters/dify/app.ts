import { Report } from '../report.js';
import { Names } from '../spelling.js';
import type { ToolNames } from '../tool-names.js';
import { Secrets } from './secrets.js';

/** Features of Dify's own chat page, or of its hosting, that an app may have switched on. */
const FEATURES =
  'opening_statement suggested_questions_after_answer sensitive_word_avoidance speech_to_text text_to_speech annotation_reply'.split(
    ' ',
  );

/** What is gathered while one app is converted. */
export class App {
  readonly report = new Report();
  readonly secrets = new Secrets(this.report);
  readonly names = new Names();
  /** What the app's agent must be granted. */
  readonly tools = new Set<string>();
  readonly knowledge = new Set<string>();
  readonly toolNames: ToolNames;

  constructor(toolNames: ToolNames) {
    this.toolNames = toolNames;
  }

  /** Has the agent read the collections that stand for some of Dify's knowledge bases. */
  consult(node: string, datasets: string[]): void {
    const names = datasets.map((id) => `dify-${id.replace(/\W/g, '').slice(0, 8)}`);
    const others = [...this.knowledge].some((name) => !names.includes(name));
    if (others || (this.knowledge.size > 0 && names.some((name) => !this.knowledge.has(name)))) {
      this.report.note(node, "Every search covers all of the agent's collections, not only those of its node.");
    }
    for (const name of names.length > 0 ? names : ['dify']) {
      this.knowledge.add(name);
      const hint = 'An export holds no documents. Index them into this collection with `reach knowledge`.';
      this.report.need(node, { kind: 'knowledge', name, hint });
    }
  }

  /** Says which of the features that are switched on do not carry over. */
  noteFeatures(node: string, features: Record<string, unknown>): void {
    const isOn = (value: unknown): boolean =>
      Boolean(typeof value === 'object' ? (value as { enabled?: boolean }).enabled : value);
    const on = FEATURES.filter((name) => isOn(features[name]));
    if (on.length > 0) this.report.note(node, `These features are left out: ${on.join(', ')}.`);
  }
}
