import { approvalRoutes } from './approvals.js';
import { artifactRoutes } from './artifacts.js';
import { auditRoutes } from './audit.js';
import { chatRoutes } from './chat.js';
import { evalRoutes } from './evals.js';
import { eventRoutes } from './events.js';
import { keyRoutes } from './keys.js';
import { memoryRoutes } from './memory.js';
import { overviewRoutes } from './overview.js';
import { protocolRoutes } from './protocols.js';
import { scheduleRoutes } from './schedules.js';
import { skillRoutes } from './skills.js';
import { systemRoutes } from './system.js';
import { taskRoutes } from './tasks.js';
import { threadRoutes } from './threads.js';
import { traceRoutes } from './traces.js';
import { usageRoutes } from './usage.js';
import { webhookRoutes } from './webhooks.js';

/** Every route, under its tag in the OpenAPI document. A group that is added here is served, typed and tested. */
export const ROUTES = {
  Tasks: taskRoutes,
  Events: eventRoutes,
  Artifacts: artifactRoutes,
  Approvals: approvalRoutes,
  Threads: threadRoutes,
  Keys: keyRoutes,
  Usage: usageRoutes,
  Overview: overviewRoutes,
  Skills: skillRoutes,
  Schedules: scheduleRoutes,
  Webhooks: webhookRoutes,
  OpenAI: chatRoutes,
  Protocols: protocolRoutes,
  Memory: memoryRoutes,
  Audit: auditRoutes,
  Traces: traceRoutes,
  Evals: evalRoutes,
  System: systemRoutes,
};
