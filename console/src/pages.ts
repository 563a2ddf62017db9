import type { VNode } from 'preact';
import { ApprovalsPage } from './approvals/page.js';
import { ChatPage } from './chat/page.js';
import { me } from './session.js';
import { TasksPage } from './tasks/page.js';
import type { Phrase } from './text.js';
import type { IconName } from './ui/icon.js';

interface PageEntry {
  path: string;
  title: Phrase;
  icon: IconName;
  /** Pressed after `g`, it goes to the page. */
  shortcut: string;
  View(): VNode;
  admin?: true;
}

const PAGES: PageEntry[] = [
  { path: 'chat', title: 'Chat', icon: 'chat', shortcut: 'c', View: ChatPage },
  { path: 'approvals', title: 'Approvals', icon: 'shield', shortcut: 'a', View: ApprovalsPage },
  { path: 'tasks', title: 'Tasks', icon: 'list', shortcut: 't', View: TasksPage },
];

/** The pages that the reader's role allows. */
export function pages(): PageEntry[] {
  return PAGES.filter(({ admin }) => !admin || me().admin);
}
