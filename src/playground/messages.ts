// The playground has three parts: the command's servers, the panel, and a probe inside each pane's
// page. This is what they tell each other.
import type { Desync, Status } from "../client-sdk/types.ts";
import type { Identity } from "../protocol/identity.ts";
import type { LinkOptions } from "../testing/links/links.ts";
import type { Segment } from "./segments.ts";

/** From the command to the panel. */
export interface Setup {
  readonly page: string;
  /** The page through each pane's proxy. */
  readonly paneUrls: readonly string[];
  readonly players: number;
  readonly token?: string | undefined;
}

/** What a probe should be doing. The panel sends all of it again on any change. */
export interface Settings {
  readonly spectates: boolean;
  readonly link: LinkOptions;
  /** The open paths of the state tree, if the panel is showing this pane's. */
  readonly openPaths: readonly string[] | undefined;
}

export interface RoomInfo {
  /** Where its routes are, with no slash at the end. */
  readonly server: string;
  readonly roomId: string;
  readonly createdAtMs: number;
  /** As the page joined. */
  readonly epoch: number;
  readonly playerId: number | null;
  readonly identity: Identity;
  readonly tickRate: number;
  /** As JSON. */
  readonly payload: string;
  readonly hidesState: boolean;
}

/** One draw's place on the timeline. */
export interface Sample {
  readonly atMs: number;
  readonly confirmed: number;
  readonly predicted: number;
  /** How many frames the rollback before this draw went back, or 0. */
  readonly rollback: number;
}

export interface Mark {
  readonly atMs: number;
  readonly kind: "late" | "effect" | "cancelled" | "desync";
  readonly text: string;
}

export interface TreeRow {
  readonly path: string;
  readonly depth: number;
  readonly name: string;
  readonly values: readonly [string, string];
  readonly differs: boolean;
  /** Undefined for a row that has nothing below it. */
  readonly open: boolean | undefined;
}

export interface StateTree {
  readonly titles: readonly [string, string];
  readonly rows: readonly TreeRow[];
}

export type ToPanel =
  | { readonly type: "loaded" | "focused" }
  /** The page's rules do not give the frame that it was to show. */
  | { readonly type: "cannot show"; readonly frame: number }
  /** The page names a room before it has been in any, and waits for a `route`. */
  | { readonly type: "joining"; readonly roomId: string }
  | { readonly type: "joined"; readonly room: RoomInfo }
  | {
      readonly type: "report";
      readonly status: Status;
      readonly error: string | undefined;
      readonly rttMs: number;
      readonly samples: readonly Sample[];
      readonly marks: readonly Mark[];
    }
  | { readonly type: "desync"; readonly desync: Desync }
  | { readonly type: "tree"; readonly tree: StateTree }
  | { readonly type: "segment"; readonly segment: Segment }
  | {
      readonly type: "frames";
      readonly epoch: number;
      readonly after: number;
      readonly frames: readonly Uint8Array[];
    }
  | {
      readonly type: "done";
      readonly id: number;
      readonly result?: TaskResult;
      readonly error?: string;
    };

/** Something that a pane does once, and answers with `done`. */
export type Task =
  | { readonly name: "stall" | "cut"; readonly forMs: number }
  | { readonly name: "leave" }
  | { readonly name: "check"; readonly segment: Segment }
  | { readonly name: "create room"; readonly roomId: string; readonly token: string | undefined }
  | { readonly name: "download replay"; readonly token: string | undefined };

/** The replay's bytes, or whether the segment passed its check. */
export type TaskResult = Uint8Array | boolean | undefined;

export type ToProbe =
  | { readonly type: "settings"; readonly settings: Settings }
  | { readonly type: "reload" }
  | { readonly type: "route"; readonly roomId: string }
  | { readonly type: "task"; readonly id: number; readonly task: Task }
  /** Has the page draw a past frame; or, with no `past`, the match as it is. */
  | {
      readonly type: "show";
      readonly past?: { readonly segment: Segment; readonly frame: number };
    };
