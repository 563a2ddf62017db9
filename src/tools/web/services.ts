import type { Caller } from '../../gate/tool.js';
import type { Files } from '../../sandbox/files/files.js';
import type { Network } from '../../sandbox/network/network.js';
import type { SearchConfig } from './search-config.js';

/** What the web tools need from the runtime. */
export interface WebServices {
  /** The network, narrowed for the calling agent. */
  networkFor(caller: Caller): Network;
  files: Files;
  /** Without it there is no `web_search`. */
  search?: SearchConfig;
}
