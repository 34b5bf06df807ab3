import type { Context } from 'hono';
import { RpcError } from '../../../shared/rpc/errors';
import type { OAuthClient, OAuthStore } from '../../store/oauth';
import type { DoorParts, PageEnv } from '../door';
import { consentPage, PAGE_HEADERS, problemPage } from './consent-page';
import { type Grants, OAuthFault } from './grants';
import { describeDestination, isRegistered } from './redirects';

export type Fields = Record<string, string | undefined>;

interface Authorization {
  client: OAuthClient;
  redirectUri: string;
  challenge: string;
  state: string | undefined;
}

/** An empty parameter counts as absent, and a repeated one is an error (RFC 6749, 3.1). */
export function fieldsIn(encoded: string): Fields {
  const entries = [...new URLSearchParams(encoded)].filter(([, value]) => value);
  const fields = Object.fromEntries(entries);
  if (Object.keys(fields).length < entries.length) throw new OAuthFault('invalid_request', 'A parameter is repeated.');
  return fields;
}

/** A client that names a resource must name this one (RFC 8707). */
export function checkResource(resource: string | undefined, issuer: string): void {
  if (resource === undefined) return;
  const named = URL.canParse(resource) && new URL(resource).href.replace(/\/$/, '');
  if (named !== issuer && named !== `${issuer}/mcp`) {
    throw new OAuthFault('invalid_target', `The only resource here is ${issuer}/mcp.`);
  }
}

function readAuthorization(query: Fields, issuer: string, store: OAuthStore): Authorization {
  const client = store.findClient(query.client_id ?? '');
  if (!client)
    throw new OAuthFault('invalid_client', 'The app is not registered here. Remove its connection and add it again.');
  const [only, ...others] = client.redirectUris;
  const redirectUri = query.redirect_uri ?? (others.length === 0 ? only : undefined);
  if (!redirectUri || !isRegistered(redirectUri, client.redirectUris)) {
    throw new OAuthFault('invalid_request', 'The redirect_uri is not one that the app registered.');
  }
  if (query.response_type !== 'code')
    throw new OAuthFault('unsupported_response_type', 'The response_type must be "code".');
  const challenge = query.code_challenge ?? '';
  if (query.code_challenge_method !== 'S256' || !/^[\w-]{43}$/.test(challenge)) {
    throw new OAuthFault('invalid_request', 'The app must send a PKCE code_challenge made with S256.');
  }
  checkResource(query.resource, issuer);
  return { client, redirectUri, challenge, state: query.state };
}

/** Shows the consent page, and takes its answer. Consent is the pairing code. */
export async function authorize(
  context: Context<PageEnv>,
  issuer: string,
  grants: Grants,
  parts: DoorParts,
): Promise<Response> {
  let request: Authorization;
  let form: Fields | undefined;
  try {
    request = readAuthorization(fieldsIn(new URL(context.req.url).search), issuer, parts.oauth);
    if (context.req.method === 'POST') form = fieldsIn(context.var.body);
  } catch (error) {
    if (!(error instanceof OAuthFault)) throw error;
    // Shown here, not sent back: anyone can register a redirect, which must not make this address an open redirector.
    return context.html(problemPage(error.message), 400, PAGE_HEADERS);
  }
  const { client, redirectUri, challenge, state } = request;
  const ask = (status: 200 | 403, problem?: string): Response | Promise<Response> =>
    context.html(consentPage(client.name, describeDestination(redirectUri), problem), status, PAGE_HEADERS);
  const sendBack = (answer: Record<string, string>): Response => {
    const query = new URLSearchParams({ ...answer, ...(state && { state }), iss: issuer });
    return context.redirect(`${redirectUri}${redirectUri.includes('?') ? '&' : '?'}${query}`, 303);
  };

  if (form?.cancel) return sendBack({ error: 'access_denied' });
  if (!form?.code) return ask(200);
  try {
    const { connection, pairing } = parts.agents.pair(form.code, client.name);
    connection.close();
    parts.oauth.approveClient(client.id);
    return sendBack({ code: grants.codeFor({ clientId: client.id, pairingId: pairing.id, redirectUri, challenge }) });
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    return ask(403, error.message);
  }
}
