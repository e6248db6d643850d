/** Advice for presentation from an outside service. No simulation can see one. */
export interface Hint {
  /** What kind of advice it is, such as "commentary". */
  readonly channel: string;
  /** The room's id. */
  readonly matchId: string;
  /** The frame that the producer was looking at. It must have been committed. */
  readonly frameObserved: number;
  readonly producer: string;
  readonly determinism: "ignored_by_rollback";
  /** After this frame it is dropped. */
  readonly expiresAtFrame: number;
  /** `sha256:` and the hex digest of the payload as compact JSON. */
  readonly payloadHash: string;
  readonly payload: unknown;
}
