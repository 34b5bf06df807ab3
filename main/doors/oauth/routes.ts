import { randomUUID } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { jsonIn } from '../body';
import { type DoorParts, labelFrom, type PageEnv } from '../door';
import { addressOf } from '../origin';
import { authorize, checkResource, type Fields, fieldsIn } from './authorize';
import { Grants, OAuthFault, type Tokens } from './grants';
import { isRedirectUri } from './redirects';

// Every client is public: one that anybody can register would prove nothing with a secret.
const AUTH_METHOD = 'none';
const GRANT_TYPES = ['authorization_code', 'refresh_token'];

const registration = z.object({
  client_name: z.string().nullish(),
  redirect_uris: z
    .array(
      z.string().max(1000).refine(isRedirectUri, 'must be https, loopback http or an app scheme, with no fragment'),
    )
    .min(1)
    .max(10),
});

function required(fields: Fields, name: string): string {
  const value = fields[name];
  if (value === undefined) throw new OAuthFault('invalid_request', `${name} is missing.`);
  return value;
}

function metadataOf(issuer: string): object {
  return {
    issuer,
    authorization_endpoint: `${issuer}/oauth/authorize`,
    token_endpoint: `${issuer}/oauth/token`,
    registration_endpoint: `${issuer}/oauth/register`,
    revocation_endpoint: `${issuer}/oauth/revoke`,
    response_types_supported: ['code'],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: [AUTH_METHOD],
    revocation_endpoint_auth_methods_supported: [AUTH_METHOD],
    authorization_response_iss_parameter_supported: true,
  };
}

/** The authorization server for `/mcp`. */
export function oauthRoutes(parts: DoorParts): Hono<PageEnv> {
  const { oauth: store, events } = parts;
  const grants = new Grants(store);

  function issuerOf(context: Context<PageEnv>): string {
    const issuer = addressOf(context.env.incoming.headers, events.state.publicUrl);
    if (issuer) return issuer;
    throw new OAuthFault(
      'invalid_request',
      'Gangway does not know this address. The owner can name it with --public-url.',
    );
  }

  function tokensFor(fields: Fields): Tokens {
    const type = required(fields, 'grant_type');
    if (!GRANT_TYPES.includes(type)) throw new OAuthFault('unsupported_grant_type', `Use ${GRANT_TYPES.join(' or ')}.`);
    const clientId = required(fields, 'client_id');
    // A client that hears this registers again.
    if (!store.findClient(clientId)) throw new OAuthFault('invalid_client', 'That client is not registered.');
    if (type === 'refresh_token') return grants.refresh(required(fields, 'refresh_token'), clientId);
    return grants.exchange(required(fields, 'code'), clientId, required(fields, 'code_verifier'), fields.redirect_uri);
  }

  const app = new Hono<PageEnv>();
  app.onError((fault, context) => {
    if (!(fault instanceof OAuthFault)) throw fault;
    return context.json({ error: fault.error, error_description: fault.message }, 400);
  });

  app.get('/.well-known/oauth-protected-resource/:path{mcp}?', (context) => {
    const issuer = issuerOf(context);
    return context.json({
      resource: `${issuer}/mcp`,
      resource_name: 'Gangway',
      authorization_servers: [issuer],
      bearer_methods_supported: ['header'],
    });
  });
  app.get('/.well-known/oauth-authorization-server', (context) => context.json(metadataOf(issuerOf(context))));

  app.post('/oauth/register', (context) => {
    const { data, error } = registration.safeParse(jsonIn(context.var.body));
    if (!data) {
      const [{ path = [], message = '' } = {}] = error.issues;
      const name = path[0] === 'redirect_uris' ? 'invalid_redirect_uri' : 'invalid_client_metadata';
      throw new OAuthFault(name, `${path.join('.') || 'body'}: ${message}`);
    }
    const client = {
      id: randomUUID(),
      name: labelFrom(data.client_name) ?? 'MCP client',
      redirectUris: data.redirect_uris,
    };
    store.addClient(client);
    const registered = { client_id: client.id, client_name: client.name, redirect_uris: client.redirectUris };
    const fixed = { token_endpoint_auth_method: AUTH_METHOD, grant_types: GRANT_TYPES, response_types: ['code'] };
    return context.json({ ...registered, ...fixed }, 201);
  });

  app.on(['GET', 'POST'], '/oauth/authorize', (context) => authorize(context, issuerOf(context), grants, parts));

  app.post('/oauth/token', (context) => {
    const fields = fieldsIn(context.var.body);
    checkResource(fields.resource, issuerOf(context));
    return context.json(tokensFor(fields));
  });

  app.post('/oauth/revoke', (context) => {
    grants.revoke(required(fieldsIn(context.var.body), 'token'));
    return context.body(null);
  });
  return app;
}
