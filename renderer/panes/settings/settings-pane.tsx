import type { ReactNode } from 'react';
import { Page } from '../../ui/layout';
import { AboutSection, ToolsSection } from './about-sections';
import { RunnersSection } from './runners-section';
import { AgentsSection, AppSection, ServerSection } from './setting-sections';

export function SettingsPane(): ReactNode {
  return (
    <Page>
      <AgentsSection />
      <RunnersSection />
      <ServerSection />
      <AppSection />
      <ToolsSection />
      <AboutSection />
    </Page>
  );
}
