export { assertReplays } from './assert-replays.js';
export { call, type Script, type ScriptedModel, type ScriptedTurn, scriptedModel } from './scripted-model.js';
export { type ScriptedServer, scriptedServer } from './scripted-server.js';
