// A player's party travels as that many spaces before the JSON of their data. JSON skips them, so
// records, snapshots, storage and replays carry it as they are, and pages of any release read on.

export const withParty = (json: string, party = 0): string => (json && " ".repeat(party)) + json;

export const partyIn = (json: string): number | undefined =>
  json.length - json.trimStart().length || undefined;
