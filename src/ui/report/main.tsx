import { render } from 'preact';
import { DATA_ID, type ReportData } from '../../report/page-data.ts';
import { App } from './app.tsx';
import { onShortcut } from './keys.ts';
import { restoreTheme } from './theme.ts';
import './styles/base.css';
import './styles/page.css';
import './styles/items.css';
import './styles/details.css';
import './styles/evals.css';
import './styles/evidence.css';
import './styles/site-map.css';

const data = JSON.parse(document.getElementById(DATA_ID)?.textContent ?? '') as ReportData;
const root = document.getElementById('report') as HTMLElement;
root.replaceChildren();
restoreTheme();
render(<App data={data} />, root);
document.addEventListener('keydown', onShortcut);
