import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import type { NetworkEffect } from '../../../shared/model/effect';
import { refusal, type RpcError } from '../../../shared/rpc/errors';
import type { Approvals } from '../approvals';
import type { Caller } from '../caller';
import { decide } from '../policy';
import { canonicalHost, isOwnAddress, isPrivateAddress, namesItsAddress } from './address';

/** Opens a connection to addresses that have been judged. The name is not looked up again. */
export type Dial = (signal: AbortSignal) => Promise<Duplex>;

/** The one guard on connections made for an agent. It takes over once the host's name has been allowed. */
export class Network {
  private readonly ownerPorts = new Set<number>();

  constructor(private readonly approvals: Approvals) {}

  /** Closes one of this machine's ports to agents, whatever their mode. Returns the way to undo that. */
  reserveForOwner(port: number): () => void {
    this.ownerPorts.add(port);
    return () => this.ownerPorts.delete(port);
  }

  /** For a host that plainly is this machine. Call it before asking about one, since no answer could open that port. */
  refuseOwnerPort(host: string, port: number): void {
    if (this.ownerPorts.has(port) && (isIP(host) ? isOwnAddress(host) : host === 'localhost'))
      throw refusal('owner_port', "Gangway's owner port is closed to agents.");
  }

  /**
   * Looks `host` up and judges where it leads. A yes to a name is no yes to this machine or its LAN, so a private
   * address needs its own. This may wait for the owner.
   */
  async route(caller: Caller, host: string, port: number): Promise<Dial> {
    const found = await lookup(host, { all: true });
    for (const { address } of found) this.refuseOwnerPort(address, port);
    const open = found.filter(({ address }) => !isPrivateAddress(address) || namesItsAddress(host, address));
    if (open.length > 0) return dialer(host, port, open);
    await this.permit(caller, host, found);
    return dialer(host, port, found);
  }

  private async permit(caller: Caller, host: string, found: LookupAddress[]): Promise<void> {
    const effects = found.map(({ address }): NetworkEffect => ({
      kind: 'network',
      host: canonicalHost(address) ?? address,
    }));
    const verdict = decide(effects, caller.permissions);
    if (verdict.kind === 'refuse') throw verdict.error;
    if (verdict.kind === 'allow') return;
    const summary = `Reach ${host}, which leads to a private address`;
    await this.approvals.ask(caller, { method: 'net.connect', summary, effects: verdict.effects });
  }
}

export function privateAddress(host: string): RpcError {
  return refusal('private_address', `${host} is a private address, and this reaches only public ones.`);
}

/** For what must reach only the internet, whatever the owner has allowed. */
export async function routePublic(host: string, port: number): Promise<Dial> {
  const found = await lookup(host, { all: true });
  const open = found.filter(({ address }) => !isPrivateAddress(address) && !isOwnAddress(address));
  if (open.length === 0) throw privateAddress(host);
  return dialer(host, port, open);
}

function dialer(host: string, port: number, addresses: LookupAddress[]): Dial {
  return async (signal) => {
    const socket = connect({
      host,
      port,
      signal,
      noDelay: true,
      autoSelectFamily: true,
      lookup: (_name, _options, done) => done(null, addresses),
    });
    await once(socket, 'connect');
    return socket;
  };
}
