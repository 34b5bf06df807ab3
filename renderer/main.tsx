import './ui/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app';
import { stayConnected, useConnection } from './store/host';
import { navigate } from './store/navigation';

void stayConnected();
// A worker's host has nothing to pair, so its panel opens on its work.
useConnection.subscribe(({ state }, before) => !before.state && state?.office.fixed && navigate({ pane: 'office' }));
window.gangway?.onNavigate(navigate);

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
