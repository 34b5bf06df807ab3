import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { type ITerminalOptions, Terminal } from '@xterm/xterm';
import { allowedSize } from '../../../shared/model/terminal';
import { ignoreHugeCounts } from '../../../shared/model/huge-counts';

const SMALLEST_FONT = 10;

/** xterm.js with what every screen in this pane has. */
export class Viewer {
  readonly xterm: Terminal;
  readonly search = new SearchAddon();
  private readonly fit = new FitAddon();
  private fontSize = 13;

  constructor(
    private readonly element: HTMLElement,
    openLink: (url: string) => void,
  ) {
    // A plain click places the selection, and a program can hide any address behind a link's text.
    const activate = ({ ctrlKey, metaKey }: MouseEvent, url: string): void =>
      void ((ctrlKey || metaKey) && openLink(url));
    const hover = (_: MouseEvent, url: string): void => void (element.title = `Ctrl-click or ⌘-click to open ${url}`);
    const leave = (): void => element.removeAttribute('title');
    this.xterm = new Terminal({
      allowProposedApi: true,
      minimumContrastRatio: 4.5,
      linkHandler: { activate, hover, leave },
    });
    for (const addon of [this.fit, this.search, new Unicode11Addon(), new WebLinksAddon(activate, { hover, leave })])
      this.xterm.loadAddon(addon);
    this.xterm.unicode.activeVersion = '11';
    ignoreHugeCounts(this.xterm.parser);
    this.xterm.open(element);
  }

  configure(options: ITerminalOptions): void {
    this.fontSize = options.fontSize ?? this.fontSize;
    this.xterm.options = options;
  }

  /** How many columns and rows there is room for, in the font that the owner chose. */
  room(): { cols: number; rows: number } {
    this.xterm.options.fontSize = this.fontSize;
    const { cols = 80, rows = 24 } = this.fit.proposeDimensions() ?? {};
    return allowedSize(cols || 80, rows || 24);
  }

  /** For a screen whose size is set elsewhere: smaller type, as far as it stays readable, and then it scrolls. */
  shrinkToShowAll(): void {
    const { xterm, element } = this;
    const { cols, rows } = this.room();
    const scale = Math.min(1, cols / xterm.cols, rows / xterm.rows);
    xterm.options.fontSize = Math.max(
      Math.floor(this.fontSize * scale * 2) / 2,
      Math.min(SMALLEST_FONT, this.fontSize),
    );
    element.scrollLeft = 0;
  }

  /** Settles once it is drawn, so that whoever fetches the text cannot run ahead of the screen. */
  write(text: string): Promise<void> {
    return new Promise((resolve) => this.xterm.write(text, resolve));
  }
}
