import type { JsonObject, Runtime } from '../../index.js';
import { VERSION } from '../service.js';

/** The agent card. Each agent is a skill, chosen by `agent` in a message's metadata. */
export function agentCard(reach: Runtime, baseUrl: string): JsonObject {
  const skills = reach.agentList().map(({ name, description }) => ({
    id: name,
    name,
    description: description || `The agent "${name}".`,
    tags: ['agent'],
  }));
  const main = skills.find(({ id }) => id === reach.serverConfig.a2a.agent) ?? skills[0];
  return {
    name: main?.name,
    description: main?.description,
    version: VERSION,
    supportedInterfaces: [{ url: `${baseUrl}/a2a`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
    capabilities: { streaming: true, pushNotifications: true },
    securitySchemes: { key: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { key: { list: [] } } }],
    defaultInputModes: ['text/plain', 'application/json', 'image/*'],
    defaultOutputModes: ['text/plain', 'application/json'],
    skills,
  };
}
