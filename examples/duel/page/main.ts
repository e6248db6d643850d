// Finds a match in one of three ways, and offers the next when it ends.
import { type JoinOptions, joinRoom } from "rollroom/client";
import { quickMatch, rematch } from "rollroom/lobby";
import { localRoom } from "rollroom/local";
import game, { MAX_NAME_LENGTH, tidyName } from "../game.ts";
import { byId, write } from "./dom.ts";
import { overlay, type Room, show } from "./screen.ts";

const address = new URL(location.href);
const nameField = byId<HTMLInputElement>("name");
nameField.maxLength = MAX_NAME_LENGTH;
nameField.value = sessionStorage.name ?? localStorage.name ?? "";

const randomId = (): string => crypto.getRandomValues(new BigUint64Array(2)).join("");

let room: Room | undefined;
let search = new AbortController();

function connection(): Pick<JoinOptions, "url" | "token" | "WebSocket" | "signal"> & {
  resume: true;
} {
  const name = tidyName(nameField.value);
  sessionStorage.name = localStorage.name = name;
  localStorage.secret ??= randomId();
  const token = `${localStorage.secret} ${name}`;
  const { WebSocket } = overlay;
  return { url: address.origin, token, WebSocket, signal: search.signal, resume: true };
}

/** Shows those of the card's controls that belong to `screen`. */
function showCard(screen: "menu" | "search" | "fight" | "end", text = ""): void {
  document.body.dataset.screen = screen;
  write("message", text);
}

function setInvitation(roomId: string | null): void {
  address.search = roomId ? `?room=${encodeURIComponent(roomId)}` : "";
  history.replaceState(null, "", address);
}

function showMenu(text = "Two rounds to win. Both of you feel the same lag."): void {
  search.abort();
  room?.leave();
  room = undefined;
  sessionStorage.removeItem("rated");
  setInvitation(null);
  show(undefined);
  showCard("menu", text);
}

async function play(waiting: string, find: () => Promise<Room>): Promise<void> {
  search = new AbortController();
  const { signal } = search;
  showCard("search", waiting);
  try {
    const joined = await find();
    if (signal.aborted) return joined.leave();
    room = joined;
    show(joined);
    showCard("fight");
    joined.on("end", ({ result }) => {
      sessionStorage.removeItem("rated");
      showCard("end", result.winnerId === joined.playerId ? "You win" : "You lose");
    });
    joined.on("status", () => joined.error && showMenu(joined.error.message));
  } catch (error) {
    if (!signal.aborted) showMenu((error as Error).message);
  }
}

function playRated(): Promise<void> {
  // So that a reload goes straight back to the match, which waits.
  sessionStorage.rated = "yes";
  return play("Looking for a rival…", () =>
    quickMatch(game, {
      ...connection(),
      queue: "rated",
      onWaiting: ({ waitedMs }) =>
        write("message", `Looking for a rival… ${Math.round(waitedMs / 1000)} s`),
    }),
  );
}

function playFriend(roomId: string): Promise<void> {
  setInvitation(roomId);
  return play("Joining…", () => joinRoom(game, { ...connection(), roomId }));
}

const practise = (): Promise<void> =>
  play("", () => localRoom(game, { payload: { practice: true }, data: { name: nameField.value } }));

byId("rated").onclick = playRated;
byId("invite").onclick = () => playFriend(randomId().slice(0, 16));
byId("practice").onclick = practise;
byId("rematch").onclick = () => {
  const ended = room as Room;
  if (!("paused" in ended))
    return play("Joining…", () => rematch(ended, { signal: search.signal }));
  ended.leave();
  return practise();
};
for (const id of ["back", "leave"]) byId(id).onclick = () => showMenu();

const invitation = address.searchParams.get("room")?.trim();
if (invitation) void playFriend(invitation);
else if (sessionStorage.rated) void playRated();
else showMenu();
