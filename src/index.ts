export type { Hooks } from './agent/hooks.js';
export type { SentRequest } from './agent/request-behind.js';
export type { AuditEntry } from './audit/entries.js';
export type { Head } from './audit/signer.js';
export type { Verification } from './audit/verify.js';
export { type Failure, ReachError } from './base/error.js';
export type { Json, JsonObject } from './base/json.js';
export type { AgentOptions } from './config/agent.js';
export { loadConfig } from './config/load.js';
export type { Rollback } from './gate/rollback.js';
export {
  type Assessment,
  type Caller,
  defineTool,
  type Schema,
  type Tool,
  type ToolContext,
  type ToolFailure,
  toolFailure,
} from './gate/tool.js';
export type { StoredEvent, TaskEvent } from './journal/events.js';
export type { Image, Message, Reply, ToolCall } from './journal/message.js';
export type { Approval, Pending, Question, Task, TaskStatus, Usage } from './journal/task.js';
export type { Graph } from './journal/team-events.js';
export type { Effect, ToolResult } from './journal/tool-result.js';
export type { Span } from './journal/trace.js';
export type { Embedder } from './memory/embedders/embedder.js';
export type { Found } from './memory/finder.js';
export type { Ingested } from './memory/knowledge/ingest.js';
export type { Passage } from './memory/knowledge/knowledge.js';
export type { Progress } from './models/local/progress.js';
export type { Model, ModelRequest } from './models/model.js';
export type { AgentMessage } from './orchestration/message.js';
export type { Assignment, Generation, Pattern, Team } from './orchestration/team.js';
export type { WorkflowOptions } from './orchestration/workflow/schema.js';
export type { Artifact } from './runtime/api/artifacts.js';
export type { Batch } from './runtime/api/batches.js';
export type { Capabilities } from './runtime/api/capabilities.js';
export type { Check } from './runtime/api/doctor.js';
export type { Explanation } from './runtime/api/policy.js';
export type { SkillReport } from './runtime/api/skills.js';
export type { TaskHandle } from './runtime/api/task-handle.js';
export type { Page } from './runtime/api/task-list.js';
export type { ToolInfo } from './runtime/api/tools.js';
export { inspectWorkflow } from './runtime/api/workflows.js';
export type { Overview, OverviewQuery } from './runtime/reports/overview-schema.js';
export type { UsageQuery, UsageReport, UsageRow } from './runtime/reports/usage.js';
export type { Actor, TaskRequest } from './runtime/request.js';
export { createRuntime, type Runtime, type RuntimeOptions } from './runtime/runtime.js';
export type { Schedule } from './runtime/schedules/schedules.js';
export type { ForkOptions } from './runtime/tasks/fork.js';
export type { TaskRecord } from './runtime/tasks/record.js';
export type { ReplayReport } from './runtime/tasks/replay.js';
export type { Webhook } from './runtime/webhooks/webhooks.js';
export type { SkillInfo } from './skills/folders/library.js';
export type { ServerInfo } from './skills/mcp/server.js';
export type { Change } from './store/activity.js';
export type { Key } from './store/keys.js';
export type {
  Candidate,
  Candidates,
  IndexedMemory,
  Memory,
  MemoryFilter,
  MemoryPage,
  MemoryStore,
  Probe,
} from './store/memory-store.js';
export type { SharedThread, Thread } from './store/threads.js';
export type { Difference } from './task/replay.js';
export type { Run } from './task/run.js';
