export const updateRatings = async (_players: unknown, _result: unknown) => {};

// The page's calls need a server with queues, and other players. test/lobby runs them.
export declare const url: string;
export declare const typed: string;
export declare function show(text: string): void;
export declare function offer(label: string, act: () => void): void;
export declare function play(room: unknown): void;
