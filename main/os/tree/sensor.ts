/** Tells a tree what has changed in it. */
export interface Sensor {
  /** Starts to report on a folder's entries. False if it cannot, and the folder must be looked at instead. */
  cover(folder: string): boolean;
  release(folder: string): void;
  /** Settles once every change made before this call has been reported. */
  barrier(): Promise<void>;
  close(): void | Promise<void>;
}

export interface Reports {
  changed(path: string): void;
  /** Some changes may have gone unreported. */
  lost(): void;
}

export type SensorMaker = (root: string, reports: Reports) => Sensor | Promise<Sensor>;

/** For a disk that reports nothing, or not what other machines do to it. */
export const NO_SENSOR: Sensor = { cover: () => false, release() {}, barrier: async () => {}, close() {} };
