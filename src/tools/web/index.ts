import type { Tool } from '../../gate/tool.js';
import { httpRequestTool } from './http-request.js';
import type { WebServices } from './services.js';
import { webSearchTool } from './web-search.js';
import { webpageTool } from './webpage-to-markdown.js';

/** The built-in tools that reach the web. */
export function webTools(services: WebServices): Tool[] {
  const search = services.search ? [webSearchTool(services, services.search)] : [];
  return [webpageTool(services), httpRequestTool(services), ...search];
}
