import type { TaskInfo } from '../task/run.js';
import type { Secrets } from './secrets.js';
import { ToolFailure, toolFailure } from './tool.js';
import { checkCall } from './validate.js';

/**
 * The `checkCall` of a task whose request brought secrets. The schema, the policy and the tool get their values,
 * while the call's `args`, which are recorded, keep the stand-ins.
 */
export function checkRestoring({ withheld = [], rollback }: TaskInfo, secrets: Secrets): typeof checkCall {
  return async (tool, args, grant, caller) => {
    // An undo seldom needs them, so a key that has since been replaced does not stop a rollback.
    const lost = rollback ? undefined : withheld.find((standIn) => secrets.restore(standIn, withheld) === standIn);
    if (lost) {
      const message = `The request brought ${lost}, and no secret or key here has that value now.`;
      return toolFailure('denied', { code: 'secret_missing', message, hint: 'The user sends the request again.' });
    }
    const context = secrets.restore(caller.context, withheld);
    const call = await checkCall(tool, secrets.restore(args, withheld), grant, { ...caller, context });
    return call instanceof ToolFailure ? call : { ...call, args: secrets.withhold({ args: call.args }).args };
  };
}
