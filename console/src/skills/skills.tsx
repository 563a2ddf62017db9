import type { ServerInfo, SkillInfo, SkillReport } from 'agent-reach';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { href } from '../location.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Badge } from '../ui/badge.js';
import { Card } from '../ui/page.js';
import { Empty, Loaded, Notice, Problem } from '../ui/states.js';

/** The skills on disk, with their tests. */
export function Skills(): VNode {
  const skills = useResource(async () => (await api().get('/v1/skills')).items, []);
  if (skills.data?.length === 0) {
    return (
      <Empty icon="tool" title={t('No skills yet')}>
        {t('A skill is a folder that brings tools or instructions. To make one:')} <code>reach skills new NAME</code>
      </Empty>
    );
  }
  return (
    <div class="tiles wide">
      <Loaded from={skills}>{(items) => items.map((skill) => <Skill key={skill.folder} listed={skill} />)}</Loaded>
    </div>
  );
}

/** The MCP servers of the config. */
export function McpServers(): VNode {
  const servers = useResource(async () => (await api().get('/v1/mcp-servers')).items, []);
  if (servers.data?.length === 0) {
    return (
      <Empty icon="tool" title={t('No MCP servers')}>
        {t('Add them under mcpServers in reach.yaml.')}
      </Empty>
    );
  }
  const card = (server: ServerInfo): VNode => (
    <Card key={server.name} title={server.name} tools={<Badge status={server.status} />}>
      <Offer source={server} />
    </Card>
  );
  return (
    <div class="tiles wide">
      <Loaded from={servers}>{(items) => items.map(card)}</Loaded>
    </div>
  );
}

function Skill({ listed }: { listed: SkillInfo }): VNode {
  const [report, setReport] = useState<SkillReport>();
  const skill = report ?? listed;

  async function test(): Promise<void> {
    const { items } = await api().post('/v1/skill-tests', { body: { name: skill.name } });
    setReport(items.find(({ folder }) => folder === skill.folder));
  }

  const confirm = { title: t('Run its tests?'), detail: t('Cases marked live have their real effects, unasked.') };
  const tools = (
    <>
      <Badge status={skill.status} />
      <Action confirm={confirm} run={test}>
        {t('Run tests')}
      </Action>
    </>
  );
  return (
    <Card title={`${skill.name} ${skill.version ?? ''}`} tools={tools}>
      <p>{skill.description}</p>
      <p class="mono muted">{skill.folder}</p>
      <Offer source={skill} />
      {report?.results.length === 0 && <p class="muted">{t('No case ran.')}</p>}
      {report?.results.map(({ tool, name, failure }) => (
        <p key={`${tool} ${name}`}>
          <Badge status={failure ? 'failed' : 'passed'} /> <code>{tool}</code> {failure?.message ?? name}
        </p>
      ))}
    </Card>
  );
}

function Offer({ source }: { source: SkillInfo | ServerInfo }): VNode {
  return (
    <>
      {source.tools.length > 0 && (
        <div class="row">
          {source.tools.map((tool) => (
            <a key={tool} class="button mono" href={href('skills', undefined, { tool })}>
              {tool}
            </a>
          ))}
        </div>
      )}
      {source.failure && <Problem failure={source.failure} />}
      {source.warnings.length > 0 && <Notice tone="warn">{source.warnings.join('\n')}</Notice>}
    </>
  );
}
