export { createHandler, type Handler, type HandlerOptions } from './handler.js';
export { type Server, serve } from './serve.js';
