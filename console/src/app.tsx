import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Inbox, useInbox } from './approvals/inbox.js';
import { online, stayLive } from './live.js';
import { href, place } from './location.js';
import logo from './logo.svg';
import { pages } from './pages.js';
import { Preferences } from './preferences.js';
import { caller, key, me, refusal } from './session.js';
import { listenForShortcuts } from './shortcuts.js';
import { SignIn } from './sign-in.js';
import { t } from './text.js';
import { ActionFailure } from './ui/action.js';
import { Icon } from './ui/icon.js';
import { Page } from './ui/page.js';
import { Empty, Problem } from './ui/states.js';

/** The whole console. */
export function App(): VNode {
  if (caller.value) return <Shell key={key.value} />;
  return key.value && refusal.value === undefined ? <p class="loading">{t('Loading…')}</p> : <SignIn />;
}

function Shell(): VNode {
  const main = useRef<HTMLElement>(null);
  const inbox = useInbox();
  const waiting = inbox.data?.length ?? 0;
  const page = pages().find(({ path }) => path === (place.value.page || 'chat'));
  const title = `${waiting > 0 ? `(${waiting}) ` : ''}${page ? `${t(page.title)} · ` : ''}Agent-Reach`;

  useEffect(stayLive, []);
  useLayoutEffect(listenForShortcuts, []);
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        {t('Skip to content')}
      </button>
      <Navigation current={page?.path} waiting={waiting} />
      <main ref={main} tabIndex={-1}>
        <div role="status">{!online.value && <p class="offline">{t('Connection lost. Reconnecting…')}</p>}</div>
        <Inbox.Provider value={inbox}>
          <Guarded key={page?.path} View={page?.View ?? NoSuchPage} />
        </Inbox.Provider>
        <ActionFailure />
      </main>
    </div>
  );
}

function Navigation({ current, waiting }: { current?: string; waiting: number }): VNode {
  const [open, setOpen] = useState(false);
  useEffect(() => setOpen(false), [current]);
  return (
    <nav class={open ? 'sidebar open' : 'sidebar'} aria-label={t('Pages')}>
      <div class="brand">
        <img src={logo} alt="" width={22} height={22} /> Agent-Reach
      </div>
      {pages().map(({ path, title, icon, shortcut }) => (
        <a key={path} href={href(path)} aria-current={path === current && 'page'} title={`g ${shortcut}`}>
          <Icon name={icon} />
          <span>{t(title)}</span>
          {path === 'approvals' && waiting > 0 && <span class="count">{waiting}</span>}
        </a>
      ))}
      <button type="button" class="more" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="menu" />
        {t('More')}
      </button>
      <div class="account">
        <div class="grow">
          <div class="clip">{me().user}</div>
          <div class="clip muted small">{me().roles.join(', ')}</div>
        </div>
        <Preferences />
        <button type="button" class="quiet" aria-label={t('Sign out')} title={t('Sign out')} onClick={signOut}>
          <Icon name="leave" />
        </button>
      </div>
    </nav>
  );
}

function signOut(): void {
  refusal.value = undefined;
  key.value = '';
}

/** A fault in one page leaves the others within reach. */
function Guarded({ View }: { View(): VNode }): VNode {
  const [error, reset] = useErrorBoundary();
  useEffect(reset, [place.value.id]);
  if (!error) return <View />;
  return (
    <Page title={t('This page cannot be shown')}>
      <Problem failure={{ message: String(error) }} />
    </Page>
  );
}

function NoSuchPage(): VNode {
  return (
    <Page title={t('Not found')}>
      <Empty icon="warning" title={t('There is no such page')}>
        {t('The link may be wrong, or the page may be for admins only.')}
      </Empty>
    </Page>
  );
}
