import type { Handlers } from '../context';

export const accessHandlers = {
  async 'host.status'(_, { events, sandboxes }) {
    await sandboxes.probed();
    const { state } = events;
    return {
      server: state.server,
      publicUrl: state.publicUrl,
      tunnel: state.tunnel,
      phone: state.phone,
      workspace: state.workspace,
      mode: state.defaultMode,
      sandbox: state.sandbox,
      paused: state.paused,
      pairingOpen: state.pairing.open,
      agents: Object.values(state.agents).map(({ label, mode, connectedAt }) => ({
        label,
        mode,
        connected: connectedAt !== null,
      })),
      approvals: state.approvals.length,
      questions: state.questions.length,
      problems: Object.values(state.problems),
    };
  },
  'panel.link': async (_, { panel }) => ({ url: await panel.link() }),
} satisfies Partial<Handlers>;
