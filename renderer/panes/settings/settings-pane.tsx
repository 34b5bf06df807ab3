import type { ReactNode } from 'react';
import { Page } from '../../ui/layout';
import { AboutSection, ToolsSection } from './about-sections';
import { PhoneSection } from './phone-section';
import { RunnersSection } from './runners-section';
import { AgentsSection, AppSection, ServerSection } from './setting-sections';
import { TunnelSection } from './tunnel-section';
import { TerminalSection } from './terminal-section';

export function SettingsPane(): ReactNode {
  return (
    <Page>
      <AgentsSection />
      <RunnersSection />
      <ServerSection />
      <TunnelSection />
      <PhoneSection />
      <TerminalSection />
      <AppSection />
      <ToolsSection />
      <AboutSection />
    </Page>
  );
}
