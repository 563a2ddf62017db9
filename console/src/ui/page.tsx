import type { ComponentChildren, VNode } from 'preact';
import { age, moment } from '../format.js';
import { place, setQuery } from '../location.js';
import { type Phrase, t } from '../text.js';

interface Titled {
  title: ComponentChildren;
  tools?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

/** A page: its title and tools stay put while its body scrolls. */
export function Page({ title, tools, class: layout = '', children }: Titled): VNode {
  return (
    <>
      <header class="page-head">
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

/** Which of some views the URL names under `name`. The first, unless it names another. */
export function chosen<View extends string>(name: string, views: Record<View, Phrase>): View {
  const names = Object.keys(views) as View[];
  return names.find((view) => view === place.value.query[name]) ?? (names[0] as View);
}

/** A switch between views, kept in the URL under `name`. */
export function Tabs({ name, views }: { name: string; views: Record<string, Phrase> }): VNode {
  const current = chosen(name, views);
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

/** How long ago, with the exact time on hover. */
export function When({ at }: { at: number }): VNode {
  return <time title={moment(at)}>{age(at)}</time>;
}
