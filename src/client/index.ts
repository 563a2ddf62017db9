export type { Change, Task, TaskEvent } from '../index.js';
export { Client, type ClientOptions } from './client.js';
export { ApiError } from './error.js';
