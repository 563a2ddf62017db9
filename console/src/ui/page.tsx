import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { age, moment } from '../format.js';
import { pulse } from '../live.js';
import { href, place, setQuery } from '../location.js';
import { language, type Phrase, t } from '../text.js';
import { Icon } from './icon.js';

interface Titled {
  title: ComponentChildren;
  tools?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

interface PageProps extends Titled {
  /** The path and the name of the list that it is part of. */
  within?: [string, string];
}

/** A page: its title and tools stay put while its body scrolls. */
export function Page({ title, within, tools, class: layout = '', children }: PageProps): VNode {
  return (
    <>
      <header class="page-head">
        {within && (
          <a class="crumb" href={href(within[0])}>
            {within[1]} <Icon name="next" />
          </a>
        )}
        <h1>{title}</h1>
        <div class="row">{tools}</div>
      </header>
      <div class={`page-body ${layout}`} tabIndex={0}>
        {children}
      </div>
    </>
  );
}

/** A titled box. */
export function Card({ title, tools, class: layout = '', children }: Titled): VNode {
  return (
    <section class={`card ${layout}`}>
      <div class="row">
        <h2 class="grow">{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

/** Which of some views the URL names under `name`. If none, the usual one or the first. */
export function chosen<View extends string>(name: string, views: Record<View, Phrase>, usual?: NoInfer<View>): View {
  const names = Object.keys(views) as View[];
  return names.find((view) => view === place.value.query[name]) ?? usual ?? (names[0] as View);
}

/** A switch between views, kept in the URL under `name`. */
export function Tabs({ name, views, usual }: { name: string; views: Record<string, Phrase>; usual?: string }): VNode {
  const current = chosen(name, views, usual);
  return (
    <div class="tabs">
      {Object.entries(views).map(([view, label]) => (
        <button key={view} type="button" aria-pressed={view === current} onClick={() => setQuery({ [name]: view })}>
          {t(label)}
        </button>
      ))}
    </div>
  );
}

/** Named values side by side. One with no value is left out. */
export function Facts({ of, class: look = '' }: { of: [string, ComponentChildren][]; class?: string }): VNode {
  return (
    <dl class={`facts ${look}`}>
      {of
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** How long ago, kept up to date, with the exact time on hover. */
export function When({ at }: { at: number }): VNode {
  const ago = useMemo(() => age(at), [at, pulse.value, language.value]);
  return <time title={moment(at)}>{ago}</time>;
}
