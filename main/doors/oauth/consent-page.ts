import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';

type Html = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 Inter, system-ui, sans-serif; }
body { display: grid; place-items: center; min-height: 100dvh; margin: 0; color: light-dark(#191b20, #ebecef);
  background: light-dark(#f4f5f7, #0d0e11); }
main { box-sizing: border-box; width: min(420px, 100vw - 28px); padding: 28px; overflow-wrap: anywhere;
  border: 1px solid light-dark(#e6e8ec, #26282f); border-radius: 12px; background: light-dark(#fff, #141519); }
h1 { margin: 6px 0 10px; font-size: 20px; line-height: 1.3; }
p, small { margin: 0 0 14px; color: light-dark(#5b616e, #9ca1ad); }
small { display: block; font-size: 13px; }
strong, label { color: light-dark(#191b20, #ebecef); font-weight: 600; }
[role='alert'] { color: light-dark(#b8252b, #ff8c8c); }
input, button { box-sizing: border-box; padding: 9px 16px; border: 1px solid light-dark(#d2d5dc, #383b44);
  border-radius: 6px; color: inherit; background: none; font: inherit; }
input { width: 100%; margin: 6px 0; font: 20px ui-monospace, monospace; letter-spacing: 0.12em; }
div { display: flex; flex-direction: row-reverse; gap: 8px; }
button { flex: 1; font-weight: 500; cursor: pointer; }
button:first-child { border-color: transparent; color: #fff; background: #2f5fdb; }
`;

export const PAGE_HEADERS = {
  // No form-action: browsers apply it to the redirect back to the client too.
  'content-security-policy': `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; base-uri 'none'; frame-ancestors 'none'`,
  // Not no-referrer, under which the form would be sent with "Origin: null".
  'referrer-policy': 'same-origin',
};

function page(title: string, body: Html): Html {
  return html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>${title}</title>
      ${raw(`<style>${STYLE}</style>`)}
      <main>
        <strong>Gangway</strong>
        <h1>${title}</h1>
        ${body}
      </main>
    </html>`;
}

/** The form goes back to its own address, which holds the request. */
export function consentPage(clientName: string, destination: string, problem?: string): Html {
  return page(
    `Let “${clientName}” work on your computer?`,
    html`<p>
        Access goes to <strong>${destination}</strong>. Go on only if you have just asked it to connect. You can revoke
        it at any time under Permissions.
      </p>
      <form method="post">
        <label for="code">Pairing code</label>
        <input id="code" name="code" required autofocus autocomplete="off" autocapitalize="none" spellcheck="false" />
        ${problem ? html`<small role="alert">${problem}</small>` : html`<small>It is in Gangway’s window and tray menu.</small>`}
        <div>
          <button>Connect</button>
          <button name="cancel" value="yes" formnovalidate>Cancel</button>
        </div>
      </form>`,
  );
}

export function problemPage(problem: string): Html {
  return page('This request cannot be used', html`<p role="alert">${problem}</p>`);
}
