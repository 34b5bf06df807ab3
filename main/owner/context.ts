import type { HostInfo, OwnerMethod, OwnerResult, ParsedOwnerParams } from '../../shared/owner/api';
import type { Configuration } from '../core/configuration';
import type { PairingCode } from '../core/pairing-code';
import type { Listener } from '../doors/listener';
import type { Services } from '../tools/services';

/** The parts of the host that the owner can reach. */
export interface OwnerContext extends Services {
  info: HostInfo;
  configuration: Configuration;
  code: PairingCode;
  listener: Listener;
  quit(): void;
}

export type Handlers = {
  [Name in OwnerMethod]: (
    params: ParsedOwnerParams<Name>,
    context: OwnerContext,
  ) => OwnerResult<Name> | Promise<OwnerResult<Name>>;
};
