import { render } from 'preact';
import { restoreTheme } from '../report/theme.ts';
import { App } from './app.tsx';
import '../report/styles/base.css';
import '../report/styles/details.css';
import './styles/frame.css';
import './styles/controls.css';
import './styles/tools.css';
import './styles/log.css';
import './styles/live.css';
import './styles/save.css';

restoreTheme();
render(<App />, document.getElementById('inspector') as HTMLElement);
