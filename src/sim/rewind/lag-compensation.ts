import { fail } from "../../base/error.ts";
import { anInteger, checkFields, optional, type Rule } from "../../base/validate.ts";
import type { InputLayout, Values } from "../input/layout.ts";
import type { TypeRegistry } from "../state/plain/parts.ts";
import type { Node } from "../view/spec.ts";
import type { View } from "../view/view.ts";
import { historySettings, PoseHistory } from "./history.ts";
import type { Action, Rewind } from "./rewind.ts";
import { InputStamper } from "./stamper.ts";

const MAX_REWIND_MS = 2000;
/** Owners that a stamp may list beside the players: those who have just left, and the game's own. */
const SPARE_OWNERS = 32;

export interface LagCompensationOptions<Input, Command> {
  /** The input fields that are aimed at what the page draws, such as a trigger. */
  readonly inputs?: readonly Input[];
  /** The commands that are. */
  readonly commands?: readonly Command[];
  /** The furthest that `ctx.seenBy` goes back. Default: 500. */
  readonly maxMs?: number;
}

/** The parts of a game's definition that lag compensation is set up from. */
interface Definition {
  readonly tickRate: number;
  readonly maxPlayers: number;
  readonly layout: InputLayout;
  readonly commands: object;
  readonly store?: object | undefined;
  readonly view?: View | undefined;
}

/** What `lagCompensation` returns. */
export interface LagCompensation<Input = never, Command = never> {
  /** Never set: it carries the types. */
  readonly listed?: { readonly input: Input; readonly command: Command };
  /** @internal */
  setUp(game: Definition): Rewind;
}

const aNameList: Rule = [
  "a list of names",
  (value) => Array.isArray(value) && value.every((name) => typeof name === "string"),
];

function placesOf(what: string, listed: readonly string[], declared: readonly string[]): number[] {
  const unknown = listed.find((name) => !declared.includes(name));
  if (unknown !== undefined) {
    const fix = declared.length ? `Use one of: ${declared.join(", ")}.` : "The game declares none.";
    fail("bad_game", `game.rewind lists the ${what} "${unknown}", which the game lacks. ${fix}`);
  }
  return declared.flatMap((name, i) => (listed.includes(name) ? [i] : []));
}

/** What a history holds for this view, and how it is read. Replays name their game by it. */
function shapeOf(node: Node): unknown {
  if ("item" in node) return { each: shapeOf(node.item), owned: !!node.owner };
  const numbers = node.numbers.map(({ name, angle }) => [name, angle]);
  const children = node.children.map(([name, child]) => [name, shapeOf(child)]);
  return [numbers, children, node.every, node.teleport];
}

function setUp(options: LagCompensationOptions<string, string>, game: Definition): Rewind {
  const { tickRate, layout, maxPlayers } = game;
  const { maxMs = 500 } = options;
  const { root } =
    game.view ?? fail("bad_game", "game.rewind needs game.view, which says what to rewind.");
  const fields = placesOf("input", options.inputs ?? [], layout.names);
  const commands = placesOf("command", options.commands ?? [], Object.keys(game.commands));
  const { registry } = (game.store ?? {}) as { registry?: TypeRegistry };
  const history = historySettings(root, (maxMs * tickRate) / 1000, registry);
  const maxOwners = maxPlayers + SPARE_OWNERS;

  // The release of a button counts too: a charged shot is fired by it.
  const isListed = (action: Action, previous: Values): boolean => {
    const carried = layout.carry(previous);
    const isActive = (i: number): boolean =>
      action.values[i] !== layout.neutral[i] || action.values[i] !== carried[i];
    return fields.some(isActive) || action.commands.some(({ index }) => commands.includes(index));
  };
  return {
    fingerprint: [fields, commands, maxMs, shapeOf(root)],
    maxOwners,
    historyFrames: history.length,
    emptyHistory: new PoseHistory(history),
    readHistory: (reader) => PoseHistory.read(history, reader),
    isListed,
    createStamper: () =>
      new InputStamper({ tickRate, layout, maxOwners, fields, commands, isListed }),
  };
}

/**
 * Lets `step` judge a shot against what the shooter's page drew, through `ctx.seenBy`. What is
 * rewound is what the game's `view` names.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * rewind: lagCompensation({ inputs: ["fire"] }),
 * step(state, ctx) {
 *   for (const player of ctx.players) if (player.input.fire) shoot(state, ctx.seenBy(player), player);
 * },
 */
export function lagCompensation<
  const Input extends string = never,
  const Command extends string = never,
>(
  options: LagCompensationOptions<Input, Command>,
): LagCompensation<NoInfer<Input>, NoInfer<Command>> {
  checkFields("bad_game", "lagCompensation's options", options, {
    inputs: optional(aNameList),
    commands: optional(aNameList),
    maxMs: optional(anInteger(1, MAX_REWIND_MS)),
  });
  if (!(options.inputs?.length || options.commands?.length)) {
    fail("bad_game", "lagCompensation needs at least one name in inputs or commands.");
  }
  return { setUp: (game) => setUp(options, game) };
}
