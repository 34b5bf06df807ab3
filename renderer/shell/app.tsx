import './app.css';
import { KeyRound, TriangleAlert, Unplug } from 'lucide-react';
import { type ReactNode, Suspense, useLayoutEffect } from 'react';
import { useConnection, useHost } from '../store/host';
import { useNavigation } from '../store/navigation';
import { isDevice } from '../transport/browser';
import { Button } from '../ui/button';
import { ErrorBoundary } from '../ui/error-boundary';
import { EmptyState } from '../ui/layout';
import { ApprovalDock } from './approval-dock';
import { Banners } from './banners';
import { Enrol } from './enrol';
import { FirstRun } from './first-run';
import { Header } from './header';
import { PANE_ENTRIES } from './panes';
import { Sidebar } from './sidebar';
import { Toasts } from './toasts';

export function App(): ReactNode {
  const status = useConnection((connection) => connection.status);
  const ready = useConnection(({ state }) => state !== null);

  if (ready && status !== 'signed-out') return <Connected />;
  return (
    <main className="app-screen">
      <h1 className="visually-hidden">Gangway</h1>
      {status === 'signed-out' && isDevice && <Enrol />}
      {status === 'signed-out' && !isDevice && (
        <EmptyState icon={KeyRound} title="Open this panel with a new link">
          Each link works once. Run <code>gangway open</code> in a terminal to get another.
        </EmptyState>
      )}
      {status === 'lost' && (
        <EmptyState icon={Unplug} title="Connecting to Gangway…">
          If it has stopped, run <code>gangway start</code> in a terminal.
        </EmptyState>
      )}
    </main>
  );
}

function Connected(): ReactNode {
  const firstRun = useHost((state) => state.firstRun);
  const theme = useHost(({ settings }) => settings.theme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  return (
    <>
      {firstRun ? <FirstRun /> : <Shell />}
      <Toasts />
    </>
  );
}

function Shell(): ReactNode {
  const pane = useNavigation((navigation) => navigation.pane);
  const { title, Component } = PANE_ENTRIES[pane];
  return (
    <div className="app">
      <Sidebar />
      <div className="app-frame">
        <Header title={title} />
        <main className="app-main" aria-label={title}>
          <Banners />
          <div className="app-pane">
            {/* Permissions lists every approval itself. */}
            {pane !== 'permissions' && <ApprovalDock />}
            <ErrorBoundary key={pane} fallback={<PaneFailed />}>
              <Suspense>
                <Component />
              </Suspense>
            </ErrorBoundary>
          </div>
        </main>
      </div>
    </div>
  );
}

function PaneFailed(): ReactNode {
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <EmptyState icon={TriangleAlert} title="This pane could not be shown" action={reload}>
      Reloading the window does not disturb your agents.
    </EmptyState>
  );
}
