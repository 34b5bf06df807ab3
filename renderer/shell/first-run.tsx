import './first-run.css';
import type { ReactNode } from 'react';
import { call, useHost } from '../store/host';
import { Page, Section } from '../ui/layout';
import logo from '../ui/logo.svg';
import { PairingCard } from '../ui/pairing-card';
import { TextForm } from '../ui/text-form';
import { ApprovalDock } from './approval-dock';
import { Banners } from './banners';

export function FirstRun(): ReactNode {
  const workspace = useHost((state) => state.workspace);
  return (
    <main className="app-screen first-run">
      <Banners />
      <ApprovalDock />
      <Page>
        <div className="first-run-welcome">
          <img src={logo} alt="" width={44} height={44} />
          <h1>Welcome to Gangway</h1>
          <p className="muted">Let any AI agent work on your computer while you stay in control.</p>
        </div>
        <Section title="Choose a workspace" note="Agents can read and edit this folder. Anything more needs your yes.">
          <TextForm
            folder
            label="Workspace folder"
            value={workspace}
            action="Continue"
            onSubmit={(chosen) => call('settings.update', { workspace: chosen })}
          />
        </Section>
        <Section title="Then give an agent this code" note="It stays on the Home pane.">
          <PairingCard />
        </Section>
      </Page>
    </main>
  );
}
