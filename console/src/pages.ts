import type { VNode } from 'preact';
import { ApprovalsPage } from './approvals/page.js';
import { ChatPage } from './chat/page.js';
import { EvalsPage } from './evals/page.js';
import { MemoryPage } from './memory/page.js';
import { OverviewPage } from './overview/page.js';
import { SchedulesPage } from './schedules/page.js';
import { me } from './session.js';
import { SkillsPage } from './skills/page.js';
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
  { path: 'overview', title: 'Overview', icon: 'chart', shortcut: 'o', View: OverviewPage },
  { path: 'skills', title: 'Skills and tools', icon: 'tool', shortcut: 'k', View: SkillsPage },
  { path: 'memory', title: 'Memory', icon: 'book', shortcut: 'm', View: MemoryPage },
  { path: 'schedules', title: 'Schedules', icon: 'clock', shortcut: 's', View: SchedulesPage },
  { path: 'evals', title: 'Evals', icon: 'flask', shortcut: 'e', View: EvalsPage, admin: true },
];

/** The pages that the reader's role allows. */
export function pages(): PageEntry[] {
  return PAGES.filter(({ admin }) => !admin || me().admin);
}
