/** Tells which holders of leases are alive. */
export interface Presence {
  /** This runtime's name as a holder. It is alive to others from the first call until `close` or its death. */
  holder(): string;
  isAlive(holder: string): Promise<boolean>;
  close(): Promise<void>;
}
