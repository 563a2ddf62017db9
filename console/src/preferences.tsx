import type { VNode } from 'preact';
import { stored } from './stored.js';
import { language, t } from './text.js';
import { Icon } from './ui/icon.js';

const theme = stored<'system' | 'light' | 'dark'>('theme', 'system');

theme.subscribe((current) => {
  document.documentElement.dataset.theme = current;
});

/** From the system's theme to the other one, and back. */
function switchTheme(): void {
  const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  theme.value = theme.value === other ? 'system' : other;
}

function switchLanguage(): void {
  language.value = language.value === 'en' ? 'zh-CN' : 'en';
}

/** The switches for language and theme. */
export function Preferences(): VNode {
  return (
    <>
      <button type="button" class="quiet" onClick={switchLanguage}>
        {language.value === 'en' ? <span lang="zh-CN">中文</span> : <span lang="en">EN</span>}
      </button>
      <button
        type="button"
        class="quiet"
        aria-label={t('Switch theme')}
        title={t('Switch theme')}
        onClick={switchTheme}
      >
        <Icon name="theme" />
      </button>
    </>
  );
}
