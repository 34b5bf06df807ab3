import { method, none } from './method';

export const updateApi = {
  /** Gives the newer version, if the feed has one. */
  'update.check': method<string | null>()(none),
  /** Downloads and installs it. The app then restarts. */
  'update.install': method()(none),
};
