import type { VNode } from 'preact';
import logo from './logo.svg';
import { Preferences } from './preferences.js';
import { identify, key, refusal } from './session.js';
import { t } from './text.js';
import { Field, Form, type Values } from './ui/form.js';
import { failureOf, Problem } from './ui/states.js';

async function signIn({ secret = '' }: Values): Promise<void> {
  // The whole first-start link does as well as the key in it.
  const typed = secret.trim().replace(/^.*#key=/, '');
  if (!/^[!-~]+$/.test(typed)) throw new Error(t('That is not a key. Copy it again, with nothing around it.'));
  if (typed === key.value) await identify();
  key.value = typed;
}

function refusalNotice(error: unknown): VNode {
  const failure = failureOf(error);
  const unknown = { message: t('The key is unknown or has been revoked.') };
  return <Problem failure={failure.code === 'unauthorized' ? unknown : failure} />;
}

/** Asks for a key. */
export function SignIn(): VNode {
  return (
    <main class="sign-in">
      <div class="card">
        <img src={logo} alt="" width={40} height={40} />
        <h1>{t('Sign in to Agent-Reach')}</h1>
        <Form submit={signIn}>
          <Field label={t('API key')}>
            <input name="secret" type="password" autocomplete="current-password" defaultValue={key.value} required />
          </Field>
          {refusal.value !== undefined && refusalNotice(refusal.value)}
          <button type="submit" class="primary">
            {t('Sign in')}
          </button>
        </Form>
        <p class="muted">
          {t('The server prints a key when it first starts. To make another:')}{' '}
          <code>reach keys create --user NAME</code>
        </p>
      </div>
      <div class="row">
        <Preferences />
      </div>
    </main>
  );
}
