import { z } from 'zod';
import { messageOf } from '../base/error.js';

/** Something that the user must supply before an imported project runs. */
export interface Need {
  kind: 'model' | 'tool' | 'knowledge' | 'secret' | 'package' | 'config';
  name: string;
  /** Where it is used. */
  nodes: string[];
  hint: string;
}

/** What became of each part of an import that did not carry over as it was. */
export class Report {
  /** What could not be converted. With any of these, the result is not runnable. */
  readonly unsupported: { node: string; reason: string }[] = [];
  readonly needs: Need[] = [];
  /** What was left out or works otherwise, without stopping a run. */
  readonly notes: { node: string; note: string }[] = [];

  need(node: string, need: Omit<Need, 'nodes'>): void {
    const known = this.needs.find(({ kind, name }) => kind === need.kind && name === need.name);
    if (!known) this.needs.push({ ...need, nodes: [node] });
    else if (!known.nodes.includes(node)) known.nodes.push(node);
  }

  /** A model is never pinned, since its name elsewhere may mean nothing here. */
  needModel(node: string, name: string): void {
    const hint = 'The `model` in reach.yaml is used. To use another here, give the node or agent its own `model`.';
    this.need(node, { kind: 'model', name, hint });
  }

  note(node: string, note: string): void {
    if (!this.notes.some((known) => known.node === node && known.note === note)) this.notes.push({ node, note });
  }

  /** Lists a part as unsupported, for what its conversion threw, and gives the reason. */
  refuse(node: string, error: unknown): string {
    const reason = reasonOf(error);
    this.unsupported.push({ node, reason });
    return reason;
  }
}

/** An error in one line. */
export function reasonOf(error: unknown): string {
  const issue = error instanceof z.ZodError && error.issues[0];
  return issue ? `${issue.path.join('.') || 'It'}: ${issue.message}.` : messageOf(error);
}
