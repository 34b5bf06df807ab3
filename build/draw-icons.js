// Draws build/icons/*.png from the logo. Run it after changing the logo: npx electron build/draw-icons.js
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, BrowserWindow } from 'electron';

const logo = readFileSync(join(import.meta.dirname, '../renderer/ui/logo.svg'), 'utf8');
const [, blue, rails] = logo.match(/fill="(#\w+)".* d="([^"]+)"/);

const glyph = (colour, width) =>
  `<path d="${rails}" fill="none" stroke="${colour}" stroke-width="${width}" stroke-linecap="round"/>`;
const tile = (colour, width = 2.6) => `<rect width="32" height="32" rx="8" fill="${colour}"/>${glyph('#fff', width)}`;
const disc = (radius, colour) => `<circle cx="24" cy="24" r="${radius}" fill="${colour}"/>`;
const mark = (colour) =>
  `<path d="M24 19.5v5M24 28.2v.1" stroke="${colour}" stroke-width="2.6" stroke-linecap="round"/>`;
const cut = (id, shape, hole) =>
  `<mask id="${id}"><rect width="32" height="32" fill="#fff"/>${hole}</mask><g mask="url(#${id})">${shape}</g>`;
const badged = (shape, radius, badge) => cut('gap', shape, disc(radius + 2, '#000')) + badge;
const outline = `<g transform="translate(-5.6 -5.6) scale(1.35)">${glyph('#000', 2.2)}</g>`;

// The states differ in shape or lightness as well as in colour.
const tray = {
  stopped: tile('#7a808c'),
  listening: tile(blue),
  connected: badged(tile(blue), 6, disc(6, '#2fc46f')),
  waiting: badged(tile(blue), 8, disc(8, '#ffb224') + mark('#191b20')),
  stoppedTemplate: `<g opacity=".4">${outline}</g>`,
  listeningTemplate: outline,
  connectedTemplate: badged(outline, 5, disc(5, '#000')),
  waitingTemplate: badged(outline, 8, cut('mark', disc(8, '#000'), mark('#000'))),
};
const pictures = [
  // The margin is the one that macOS leaves around every app's icon.
  ['icon', 1024, `<g transform="translate(3.1 3.1) scale(.806)">${tile(blue, 2.2)}</g>`],
  ['app/window', 256, tile(blue, 2.2)],
  ...Object.entries(tray).flatMap(([name, shape]) =>
    name.endsWith('Template')
      ? [
          [`app/${name}`, 16, shape],
          [`app/${name}@2x`, 32, shape],
        ]
      : [[`app/${name}`, 64, shape]],
  ),
];

async function rasterise(shape, size) {
  const image = new Image();
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" width="${size}" height="${size}">${shape}</svg>`;
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
  canvas.getContext('2d').drawImage(image, 0, 0);
  return canvas.toDataURL().split(',')[1];
}

void app.whenReady().then(async () => {
  const { webContents } = new BrowserWindow({ show: false });
  await webContents.loadURL('about:blank');
  for (const [name, size, shape] of pictures) {
    const png = await webContents.executeJavaScript(`(${rasterise})(${JSON.stringify(shape)}, ${size})`);
    writeFileSync(join(import.meta.dirname, 'icons', `${name}.png`), png, 'base64');
  }
  app.quit();
});
