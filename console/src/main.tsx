import { render } from 'preact';
import { App } from './app.js';
import { startSession } from './session.js';
import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/content.css';
import './styles/chat.css';
import './styles/tasks.css';
import './styles/overview.css';

startSession();
render(<App />, document.body.appendChild(document.createElement('div')));
