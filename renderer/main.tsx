import './ui/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app';
import { stayConnected } from './store/host';
import { navigate } from './store/navigation';

void stayConnected();
window.gangway?.onNavigate(navigate);

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
