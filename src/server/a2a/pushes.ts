import { randomUUID } from 'node:crypto';
import { A2A_CONTENT_TYPE, TaskPushNotificationConfig } from '@a2a-js/sdk';
import { RequestMalformedError } from '@a2a-js/sdk/errors';
import type { JsonObject } from '../../index.js';
import type { Asking } from '../tasks.js';

const HEADER_VALUE = /^[\x20-\x7e]{0,8000}$/;

/** Has a task pushed to a URL whenever it ends or waits. It is a webhook, so it is retried, under the network rules. */
export async function setPush(
  { reach, caller }: Asking,
  given: TaskPushNotificationConfig,
): Promise<TaskPushNotificationConfig> {
  const config = { ...given, id: given.id || randomUUID() };
  const { id, taskId, url, token, authentication } = config;
  const headers = {
    'content-type': A2A_CONTENT_TYPE,
    ...(token && { 'x-a2a-notification-token': token }),
    ...(authentication && { authorization: `${authentication.scheme} ${authentication.credentials}` }),
  };
  if (!Object.values(headers).every((value) => HEADER_VALUE.test(value))) {
    throw new RequestMalformedError('A token or credential holds characters that a header cannot.');
  }
  const push = TaskPushNotificationConfig.toJSON(config) as JsonObject;
  await reach.webhooks.setPush(taskId, id, { url, headers, push }, caller.actor);
  return config;
}

/** The caller's push configs for a task. */
export async function pushesOf({ reach, caller }: Asking, taskId: string): Promise<TaskPushNotificationConfig[]> {
  return (await reach.webhooks.pushes(taskId, caller.actor)).map((push) => TaskPushNotificationConfig.fromJSON(push));
}
