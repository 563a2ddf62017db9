import { failureOf, ReachError } from '../../base/error.js';
import {
  type Assessment,
  type Caller,
  type Done,
  type Infer,
  type Schema,
  type Tool,
  type ToolContext,
  type ToolFailure,
  toolFailure,
} from '../../gate/tool.js';
import type { Files } from '../../sandbox/files/files.js';
import type { Access, FileView, Place } from '../../sandbox/files/view.js';
import { fileResource, fileVersion } from './version.js';

/** A tool that acts on paths. It names them, and gets them back checked and resolved. */
interface FileTool<Args, Role extends string, Data> extends Omit<Tool<Args, Data>, 'assess' | 'run' | 'undo'> {
  paths(args: Args): Record<Role, [path: string, access: Access]>;
  /** What else the gate should know. A `ReachError` refuses the call. */
  assess?(args: Args, places: Record<Role, Place>): Assessment | Promise<Assessment>;
  run(args: Args, places: Record<Role, Place>, call: { view: FileView; context: ToolContext }): Promise<Data>;
  undo?(done: Done<Args, Data>, view: FileView): Promise<void>;
}

const PATH_CHANGED = {
  code: 'path_changed',
  message: 'The path now leads into the project folder, and nobody has approved a change there.',
  hint: 'Make the call again.',
};

/** Puts a tool under the file rules: refused paths never reach it, and a change in the project folder asks. */
export function fileTool<S extends Schema, Role extends string, Data>(
  files: Files,
  { paths, assess, run, undo, ...tool }: FileTool<Infer<S>, Role, Data> & { input: S },
): Tool<Infer<S>, Data> {
  function locate(args: Infer<S>, caller: Caller): { view: FileView; places: Record<Role, Place> } {
    const view = files.viewOf(caller);
    const wanted = Object.entries<[string, Access]>(paths(args));
    const places = Object.fromEntries(wanted.map(([role, [path, access]]) => [role, view.locate(path, access)]));
    return { view, places: places as Record<Role, Place> };
  }

  return {
    // Names of files may be a model's own words.
    echoes: true,
    ...tool,
    version: fileVersion,
    undo: undo && ((done, context): Promise<void> => undo(done, files.viewOf(context))),
    async assess(args, caller): Promise<Assessment> {
      try {
        const { places } = locate(args, caller);
        const resources = Object.values<Place>(places).map(fileResource);
        return { resources, ...projectChange(tool.effect, places), ...(await assess?.(args, places)) };
      } catch (error) {
        return { refusal: failureOf(error, { code: 'bad_path', hint: 'Use another path.' }) };
      }
    },
    async run(args, context): Promise<Data | ToolFailure> {
      try {
        const { view, places } = locate(args, context);
        // Links can change, and a relative path falls to the project once the workspace's file is gone.
        if (projectChange(context.effect, places).effect) return toolFailure('denied', PATH_CHANGED);
        return await run(args, places, { view, context });
      } catch (error) {
        if (error instanceof ReachError && error.code === 'file_not_found') return toolFailure('not_found', error);
        throw error;
      }
    },
  };
}

/** A `write` stays in the workspace by definition, so one that does not is `external`. */
function projectChange(effect: Tool['effect'], places: Record<string, Place>): Assessment {
  const changed = Object.values(places).find(({ area }) => area === 'project');
  if (effect !== 'write' || !changed) return {};
  return { effect: 'external', reason: `It changes ${changed.name}, in the project folder.` };
}
