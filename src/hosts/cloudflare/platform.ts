// The parts of the Workers runtime that this host uses. Declared here so that the package forces no
// global types on its users.

interface Unconfirmed {
  allowUnconfirmed?: boolean;
}

export interface DurableStorage {
  list(range: { start?: string; end?: string }): Promise<Map<string, unknown>>;
  get(key: string, options: { noCache: boolean }): Promise<Uint8Array | undefined>;
  delete(keys: readonly string[], options?: Unconfirmed): Promise<number>;
  put(entries: Record<string, unknown>, options?: Unconfirmed): Promise<void>;
  deleteAll(): Promise<void>;
  setAlarm(atMs: number, options?: Unconfirmed): Promise<void>;
  deleteAlarm(): Promise<void>;
  sync(): Promise<void>;
}

export interface DurableState {
  readonly storage: DurableStorage;
  acceptWebSocket(socket: WebSocket): void;
  getWebSockets(): WebSocket[];
  setWebSocketAutoResponse(pair: object): void;
}

/** What a socket of a Durable Object can hold for it, across hibernation: up to 2 KiB. */
export interface Attachable {
  serializeAttachment(value: unknown): void;
  deserializeAttachment(): unknown;
}

declare const WebSocketRequestResponsePair: new (request: string, response: string) => object;

/** Has the platform send `text` back to any socket that says it, without waking the object. */
export const echo = (state: DurableState, text: string): void =>
  state.setWebSocketAutoResponse(new WebSocketRequestResponsePair(text, text));

export interface DurableNamespace {
  jurisdiction(name: string): DurableNamespace;
  idFromName(name: string): unknown;
  get(
    id: unknown,
    options: { locationHint?: string },
  ): { fetch(request: Request): Promise<Response> };
}

type ServerSocket = WebSocket & { accept(): void };

declare const WebSocketPair: new () => { 0: WebSocket; 1: ServerSocket };

export function upgrade(take: (socket: ServerSocket) => void): Response {
  const pair = new WebSocketPair();
  pair[1].binaryType = "arraybuffer";
  take(pair[1]);
  return new Response(null, { status: 101, webSocket: pair[0] } as ResponseInit);
}
