import { join } from 'node:path';
import react from '@vitejs/plugin-react';

const root = join(import.meta.dirname, '..');

// One build serves the tray app's window and the browser panel.
export default {
  root: join(root, 'renderer'),
  base: './',
  plugins: [react()],
  logLevel: 'warn',
  build: {
    outDir: join(root, 'dist/renderer'),
    emptyOutDir: true,
    // It is loaded from this computer or its own network.
    chunkSizeWarningLimit: 1000,
    // The first releases with light-dark(), on which the colour tokens rest.
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // The content security policy need not allow data: addresses.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
  },
};
