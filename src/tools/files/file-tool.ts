import { failureOf, ReachError } from '../../base/error.js';
import {
  type Assessment,
  type Caller,
  type Infer,
  type Schema,
  type Tool,
  type ToolContext, type ToolFailure,
  toolFailure,
} from '../../gate/tool.js';
import type { Files } from '../../sandbox/files/files.js';
import type { Access, FileView, Place } from '../../sandbox/files/view.js';

/** A tool that acts on paths. It names them, and gets them back checked and resolved. */
interface FileTool<Args, Role extends string, Data> extends Omit<Tool<Args, Data>, 'assess' | 'run'> {
  paths(args: Args): Record<Role, [path: string, access: Access]>;
  run(args: Args, places: Record<Role, Place>, call: { view: FileView; context: ToolContext }): Promise<Data>;
}

const PATH_CHANGED = {
  code: 'path_changed',
  message: 'The path now leads into the project folder, and nobody has approved a change there.',
  hint: 'Make the call again.',
};

/** Puts a tool under the file rules: refused paths never reach it, and a change in the project folder asks. */
export function fileTool<S extends Schema, Role extends string, Data>(
  files: Files,
  { paths, run, ...tool }: FileTool<Infer<S>, Role, Data> & { input: S },
): Tool<Infer<S>, Data> {
  function locate(args: Infer<S>, caller: Caller): { view: FileView; places: Record<Role, Place> } {
    const view = files.viewOf(caller);
    const wanted = Object.entries<[string, Access]>(paths(args));
    const places = Object.fromEntries(wanted.map(([role, [path, access]]) => [role, view.locate(path, access)]));
    return { view, places: places as Record<Role, Place> };
  }

  return {
    ...tool,
    assess(args, caller): Assessment {
      try {
        const changed = inProject(locate(args, caller).places);
        if (tool.effect === 'read' || !changed) return {};
        return { effect: tool.effect === 'write' ? 'external' : tool.effect, reason: `It changes ${changed.name}, in the project folder.` };
      } catch (error) {
        return { refusal: failureOf(error, { code: 'bad_path', hint: 'Use another path.' }) };
      }
    },
    async run(args, context): Promise<Data | ToolFailure> {
      try {
        const { view, places } = locate(args, context);
        // Links can change, and a relative path falls to the project once the workspace's file is gone.
        if (context.effect === 'write' && inProject(places)) return toolFailure('denied', PATH_CHANGED);
        return await run(args, places, { view, context });
      } catch (error) {
        if (error instanceof ReachError && error.code === 'file_not_found') return toolFailure('not_found', error);
        throw error;
      }
    },
  };
}

function inProject(places: Record<string, Place>): Place | undefined {
  return Object.values(places).find(({ area }) => area === 'project');
}
