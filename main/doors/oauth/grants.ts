import { createHash } from 'node:crypto';
import { hashToken, newToken } from '../../core/agents';
import type { OAuthStore } from '../../store/oauth';

const CODE_LIFE_MS = 5 * 60_000;
const ACCESS_LIFE_S = 3600;
// Calls that are in flight when a token expires each refresh it, and a reply may be lost.
const REPEAT_MS = 60_000;

/** `error` is one of the names in RFC 6749 and its extensions. */
export class OAuthFault extends Error {
  constructor(
    readonly error: string,
    description: string,
  ) {
    super(description);
  }
}

export interface Consent {
  clientId: string;
  pairingId: number;
  redirectUri: string;
  challenge: string;
}

export interface Tokens {
  token_type: 'Bearer';
  access_token: string;
  expires_in: number;
  refresh_token: string;
}

const invalidGrant = (why: string): OAuthFault => new OAuthFault('invalid_grant', `${why} Connect again.`);
const familyOf = (refreshToken: string): string => refreshToken.split('.', 1)[0] ?? '';

function dropExpired(entries: Map<string, { expiresAt: number }>): void {
  const now = Date.now();
  for (const [key, { expiresAt }] of entries) if (expiresAt < now) entries.delete(key);
}

/** From consent to tokens. Each code and refresh token works once; a later use shows a theft, and ends the grant. */
export class Grants {
  private readonly codes = new Map<string, Consent & { expiresAt: number; family?: string }>();
  /** The newest refresh of each family, which may be repeated for a moment. */
  private readonly refreshes = new Map<string, { spent: string; tokens: Tokens; expiresAt: number }>();

  constructor(private readonly store: OAuthStore) {}

  codeFor(consent: Consent): string {
    dropExpired(this.codes);
    const code = newToken('gwc');
    this.codes.set(code, { ...consent, expiresAt: Date.now() + CODE_LIFE_MS });
    return code;
  }

  exchange(code: string, clientId: string, verifier: string, redirectUri: string | undefined): Tokens {
    const consent = this.codes.get(code);
    if (!consent || consent.expiresAt < Date.now()) throw invalidGrant('That code is unknown or has expired.');
    const proved = createHash('sha256').update(verifier).digest('base64url') === consent.challenge;
    if (!proved || clientId !== consent.clientId || (redirectUri ?? consent.redirectUri) !== consent.redirectUri) {
      throw invalidGrant('The client, redirect_uri or code_verifier is not the one that this code was made for.');
    }
    if (consent.family) {
      this.store.removeGrant(hashToken(consent.family));
      throw invalidGrant('That code has been used already.');
    }
    consent.family = newToken('gwr');
    return this.issue(consent.family, consent);
  }

  refresh(refreshToken: string, clientId: string): Tokens {
    const family = familyOf(refreshToken);
    const grant = this.store.findGrant(hashToken(family));
    if (grant?.clientId !== clientId) throw invalidGrant('That refresh token is unknown or was revoked.');
    dropExpired(this.refreshes);
    const spent = hashToken(refreshToken);
    if (spent === grant.refreshHash) {
      const tokens = this.issue(family, grant);
      this.refreshes.set(family, { spent, tokens, expiresAt: Date.now() + REPEAT_MS });
      return tokens;
    }
    const newest = this.refreshes.get(family);
    if (newest?.spent === spent) return newest.tokens;
    this.store.removeGrant(hashToken(family));
    throw invalidGrant('That refresh token has been used already.');
  }

  /** Either token ends the whole grant. */
  revoke(token: string): void {
    this.store.removeGrant(hashToken(familyOf(token)));
  }

  private issue(family: string, { clientId, pairingId }: Pick<Consent, 'clientId' | 'pairingId'>): Tokens {
    const access = newToken('gwa');
    const refresh = newToken(`${family}.`);
    const saved = this.store.saveGrant({
      familyHash: hashToken(family),
      clientId,
      pairingId,
      refreshHash: hashToken(refresh),
      accessHash: hashToken(access),
      accessExpiresAt: Date.now() + ACCESS_LIFE_S * 1000,
    });
    if (!saved) throw invalidGrant('The owner has revoked this agent.');
    return { token_type: 'Bearer', access_token: access, expires_in: ACCESS_LIFE_S, refresh_token: refresh };
  }
}
