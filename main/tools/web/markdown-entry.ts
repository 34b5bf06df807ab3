// Turns HTML on standard input into Markdown. The argument is the page's address.
import { text } from 'node:stream/consumers';
import { gfm } from '@joplin/turndown-plugin-gfm';
import Turndown from 'turndown';

interface Element {
  nodeName: string;
  textContent: string;
  getAttribute(name: string): string | null;
}

const UNSEEN = /^(script|style|noscript|template|iframe|svg|canvas|select)$/i;

/** Nothing for a script or an inline picture, which are long and lead nowhere. */
function addressIn(element: Element, attribute: string): string | undefined {
  const [given, base] = [element.getAttribute(attribute), process.argv[2]];
  const address = given && URL.canParse(given, base) ? new URL(given, base).href : '';
  return /^(https?|mailto):/.test(address) ? address.replace(/[()]/g, '\\$&') : undefined;
}

const converter = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' })
  .use(gfm)
  .remove((element: Element) => UNSEEN.test(element.nodeName))
  .addRule('title', { filter: 'title', replacement: (title) => `\n\n# ${title.trim()}\n\n` })
  .addRule('link', {
    filter: 'a',
    replacement(content, element: Element) {
      const address = addressIn(element, 'href');
      return address && content.trim() ? `[${content.trim().replace(/\s+/g, ' ')}](${address})` : content;
    },
  })
  .addRule('image', {
    filter: 'img',
    replacement(_, element: Element) {
      const alt = element.getAttribute('alt')?.trim();
      return alt ? `![${alt}](${addressIn(element, 'src') ?? ''})` : '';
    },
  });

process.stdout.write(converter.turndown(await text(process.stdin)));
