import type { ReactNode } from 'react';
import { Page } from '../../ui/layout';
import { AboutSection, ToolsSection } from './about-sections';
import { McpSection } from './mcp-section';
import { ModelsSection } from './models-section';
import { PhoneSection } from './phone-section';
import { RunnersSection } from './runners-section';
import { AgentsSection, AppSection, ServerSection } from './setting-sections';
import { TerminalSection } from './terminal-section';
import { TunnelSection } from './tunnel-section';

export function SettingsPane(): ReactNode {
  return (
    <Page>
      <AgentsSection />
      <ModelsSection />
      <McpSection />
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
