export { type Chain, type ChainOptions, type ChainParts, fromRunnable } from './from-runnable.js';
export { fromLangChainTool } from './from-tool.js';
export { toRunnable } from './to-runnable.js';
