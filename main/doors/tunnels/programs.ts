import type { TunnelProgram } from '../../../shared/model/remote';

/** What one line of a tunnel program's output tells. */
export interface Report {
  url?: string;
  /** Visitors now get through. */
  ready?: boolean;
  trouble?: string;
}

export interface Dialect {
  args(port: number): string[];
  /** Gives the reader of one run's lines. */
  reader(): (line: string) => Report;
}

const cloudflared: Dialect = {
  // Without an empty --config, the ingress rules of the owner's other tunnels would win over --url.
  args: (port) => ['tunnel', '--config', '', '--no-autoupdate', '--url', `http://127.0.0.1:${port}`],
  reader: () => (line) => {
    // Its last words before it exits have no time and level.
    const [, level = 'ERR', text = line] = /^\S+ (DBG|INF|WRN|ERR|FTL) (.*)/.exec(line) ?? [];
    if (level === 'ERR' || level === 'FTL') return { trouble: text };
    // Only the address in the box counts: other lines name Cloudflare's own sites.
    return { url: /^\|\s+(https:\/\/\S+)\s+\|/.exec(text)?.[1], ready: text.startsWith('Registered tunnel conn') };
  },
};

function parseRecord(line: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) };
  } catch {
    return {};
  }
}

const ngrok: Dialect = {
  // Its inspector would show every request, tokens included, to any program on this machine.
  args: (port) => ['http', `127.0.0.1:${port}`, '--inspect=false', '--log=stdout', '--log-format=json'],
  reader() {
    let explained = false;
    return (line) => {
      const { lvl, msg, url, err } = parseRecord(line);
      if (msg === 'started tunnel' && String(url).startsWith('https://')) return { url: String(url), ready: true };
      if (lvl === 'eror' || lvl === 'crit') {
        explained = true;
        return { trouble: String(err ?? msg) };
      }
      // A fault in its configuration comes before any log. After a logged one, these lines only repeat it in pieces.
      const plain = /^ERROR:\s+(\S.*)/.exec(line)?.[1];
      if (!plain || explained) return {};
      explained = true;
      return { trouble: plain };
    };
  },
};

const tailscale: Dialect = {
  // In the foreground, so that the funnel ends with the process however that ends.
  args: (port) => ['funnel', String(port)],
  reader() {
    let available = false;
    let said = '';
    return (line) => {
      if (line.startsWith('Available on the internet')) available = true;
      // Until then it can only be saying what is wrong, or where to allow Funnel, over several lines.
      if (!available) return { trouble: (said = `${said} ${line}`.slice(-2000)) };
      const url = /^https:\/\/[\w.:-]+/.exec(line)?.[0];
      return url ? { url, ready: true } : {};
    };
  },
};

export const DIALECTS: Record<TunnelProgram, Dialect> = { cloudflared, ngrok, tailscale };
