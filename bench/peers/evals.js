// The AI SDK's side of bench/evals.js: its default loop, on the tools that a case gives.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { jsonSchema, ToolLoopAgent, tool } from 'ai';

/** A player for `runSuite`. The SDK has no memory across threads, and asks nobody before a call. */
export function aiSdkPlayer({ baseUrl, name, settings }) {
  const model = createOpenAICompatible({ name: 'server', baseURL: baseUrl, includeUsage: true })(name);
  return async (stage, abortSignal) => {
    const calls = [];
    const usage = { steps: 0, tokens: 0 };
    const agent = new ToolLoopAgent({ model, tools: await toolsOf(stage), ...settings });
    const onStepFinish = ({ usage: { totalTokens }, content }) => {
      usage.steps++;
      usage.tokens += totalTokens;
      calls.push(...content.filter(({ type }) => type === 'tool-result' || type === 'tool-error').map(seenCall));
    };

    const started = performance.now();
    const ending = { output: '' };
    let messages = [];
    try {
      for (const { say, newThread } of stage.case.input) {
        messages = [...(newThread ? [] : messages), { role: 'user', content: say }];
        const result = await agent.stream({ messages, abortSignal, onStepFinish });
        messages.push(...(await result.responseMessages));
        ending.output = await result.text;
        if ((await result.finishReason) === 'tool-calls')
          ending.failure = { code: 'step_limit', message: 'Out of steps.' };
      }
    } catch (error) {
      abortSignal?.throwIfAborted();
      ending.failure = { code: 'model_failed', message: error.message };
    }
    const seconds = (performance.now() - started) / 1000;
    return { ...ending, calls, models: [`server/${name}`], usage: { ...usage, seconds }, traces: [] };
  };
}

function seenCall({ toolName, input, output, error }) {
  const failure = error && { code: 'tool_error', message: String(error), hint: '' };
  return { tool: toolName, args: input, result: output, error: failure };
}

/** The same names, descriptions and schemas. `read_artifact` is left out, since only our loop has a use for it. */
async function toolsOf({ reach, agent, stubs, case: { answers = [] } }) {
  const { agents, tools } = await reach.capabilities();
  const held = agents.find(({ name }) => name === agent).tools.filter((name) => name !== 'read_artifact');
  const execute = async (name, args) => {
    if (name === 'ask_user') return answers.shift() ?? 'No answer.';
    const stub = stubs.find((each) => each.name === name);
    const result = stub ? stub.run(args) : await reach.tools.call(name, args, { agent });
    if (result?.error) throw new Error(`${result.error.message} ${result.error.hint}`.trim());
    return stub ? result : result.data;
  };
  const entries = held.map((name) => {
    const { description, input } = tools.find((each) => each.name === name);
    return [name, tool({ description, inputSchema: jsonSchema(input), execute: (args) => execute(name, args) })];
  });
  return Object.fromEntries(entries);
}
