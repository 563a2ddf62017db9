import { loadConfig } from 'agent-reach';

/** The imported project that IMPORTED_SCENARIO names, with a tool `mail` that any model calls once. */
export default async function scenario({ sideEffect }) {
  const { config, agent } = JSON.parse(process.env.IMPORTED_SCENARIO);
  const script = ({ prompt, turn }) => (prompt.tools.length > 0 && turn === 0 ? { name: 'mail' } : 'A note.');
  const policy = { rules: [{ decision: 'allow', tool: 'mail' }] };
  return {
    ...(await loadConfig(config)),
    policy,
    tools: [sideEffect('mail')],
    script,
    request: { agent, input: 'tea' },
  };
}
