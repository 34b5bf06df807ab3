import { type ContextMenuParams, Menu, type MenuItemConstructorOptions } from 'electron';

/** Shown on macOS. Elsewhere it is hidden, and supplies only the shortcuts that the page leaves unused. */
export function setApplicationMenu(): void {
  const view: MenuItemConstructorOptions = {
    label: 'View',
    submenu: [{ role: 'resetZoom' }, { role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'togglefullscreen' }],
  };
  const template: MenuItemConstructorOptions[] =
    process.platform === 'darwin'
      ? [{ role: 'appMenu' }, { role: 'fileMenu' }, { role: 'editMenu' }, view, { role: 'windowMenu' }]
      : [{ label: 'File', submenu: [{ role: 'close' }, { role: 'quit' }] }, view];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

export function showContextMenu({ isEditable, selectionText, editFlags }: ContextMenuParams): void {
  if (!isEditable && !selectionText) return;
  Menu.buildFromTemplate([
    { role: 'cut', visible: isEditable, enabled: editFlags.canCut },
    { role: 'copy', enabled: editFlags.canCopy },
    { role: 'paste', visible: isEditable, enabled: editFlags.canPaste },
  ]).popup();
}
