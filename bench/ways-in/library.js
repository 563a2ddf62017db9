// The library, in this process.
import { createRuntime, loadConfig } from 'agent-reach';
import { LANES } from './jobs.js';

/** Opens the library as a way. */
export async function library(config) {
  const reach = await createRuntime(await loadConfig(config));
  return {
    cpuMs() {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1000;
    },
    close: () => reach.close(),

    async task(input, thread) {
      let text = '';
      for await (const event of (await reach.submit({ input, thread })).events()) {
        if (event.type === 'text.delta') text += event.text;
      }
      return text;
    },
    async loop(input, count) {
      const outputs = [];
      const lane = async () => {
        while (count-- > 0) outputs.push((await reach.run({ input })).output);
      };
      await Promise.all(Array.from({ length: LANES }, lane));
      return outputs;
    },
    async approve(input) {
      const { pending } = await reach.run({ input });
      return (await (await reach.approvals.approve(pending[0].id)).wait()).output;
    },
    call: async (name, args) => (await reach.tools.call(name, args)).data,
    remember: (text) => reach.memory.add({ user: 'local', text }),
    recall: (query) => reach.memory.search({ user: 'local', query }),
    knowledge: (query) => reach.knowledge.search({ query }),
    trace: (id) => reach.task(id).trace(),
    replay: (id) => reach.task(id).replay(),
    export: (id) => reach.task(id).export(),
    verify: () => reach.audit.verify(),
    list: async (limit) => (await reach.tasks.list({ limit })).items,
    usage: () => reach.usage(),
  };
}
