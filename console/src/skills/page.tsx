import type { VNode } from 'preact';
import { me } from '../session.js';
import { t } from '../text.js';
import { chosen, Page, Tabs } from '../ui/page.js';
import { McpServers, Skills } from './skills.js';
import { Tools } from './tools.js';

const VIEWS = { tools: 'Tools', skills: 'Skills', servers: 'MCP servers' } as const;

/** What agents can do, and for an admin where it comes from. */
export function SkillsPage(): VNode {
  const view = me().admin ? chosen('view', VIEWS) : 'tools';
  return (
    <Page title={t('Skills and tools')} tools={me().admin && <Tabs name="view" views={VIEWS} />}>
      {view === 'tools' && <Tools />}
      {view === 'skills' && <Skills />}
      {view === 'servers' && <McpServers />}
    </Page>
  );
}
