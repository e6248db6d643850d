import { fail, RollroomError } from "../../base/error.ts";
import { toJson } from "../../base/json.ts";
import { aSignal, checkFields, optional } from "../../base/validate.ts";
import type { Game } from "../../sim/game-types.ts";
import { MAX_COMMAND_BYTES } from "../../sim/limits.ts";
import type { Command } from "../../sim/record.ts";
import { parseCommand } from "../../sim/simulation.ts";
import type { ClientLoop, LoopParts } from "../loop.ts";
import type { RequestOptions, RequestResult } from "../types.ts";

/** @throws `bad_command` */
export function commandOf(game: Game, name: string, data: unknown): Command {
  const index = Object.keys(game.commands).indexOf(name);
  if (index < 0)
    fail("bad_command", `The game has no command "${name}". Declare it in game.commands.`);
  const command = { index, json: toJson("bad_command", name, data, MAX_COMMAND_BYTES) };
  parseCommand(game, command);
  return command;
}

/** Checks the input, commands and requests that a page gives, and hands them to the scheduler. */
export class Actions {
  readonly #parts: LoopParts;
  readonly #loop: ClientLoop;

  constructor(parts: LoopParts, loop: ClientLoop) {
    this.#parts = parts;
    this.#loop = loop;
  }

  setInput(input: object): void {
    const { clock, scheduler, port, spectates, status } = this.#parts;
    if (spectates) fail("bad_input", "A spectator has no input. Join without spectate.");
    if (status() === "closed") return;
    const { sampler } = scheduler;
    if (clock.stands) {
      sampler.set(input);
      sampler.dropTaps();
    } else scheduler.setInput(input, this.#loop.drawn, port.now());
  }

  send(name: string, data: unknown): void {
    this.#parts.scheduler.command(this.#commandOf(name, data), this.#loop.drawn);
  }

  request(name: string, data: unknown, options: RequestOptions): Promise<RequestResult> {
    const { scheduler, mode } = this.#parts;
    return new Promise((resolve, reject) => {
      checkFields("bad_option", "options", options, { signal: optional(aSignal) });
      const { signal } = options;
      const aborted = (): RollroomError =>
        new RollroomError("aborted", "The request was aborted.", { cause: signal?.reason });
      if (signal?.aborted) throw aborted();
      if (mode.simulation.result !== null)
        fail("room_ended", "The match ended before this request.");
      const abort = (): void => {
        scheduler.withdraw((it) => it === command);
        scheduler.requests.settle(command, aborted());
        mode.prediction.timeline.restart();
      };
      const command = scheduler.requests.add(
        this.#commandOf(name, data),
        (outcome) => {
          signal?.removeEventListener("abort", abort);
          if (outcome instanceof RollroomError) reject(outcome);
          else resolve(outcome);
        },
        (tagged) => scheduler.command(tagged, this.#loop.drawn),
      );
      signal?.addEventListener("abort", abort);
    });
  }

  #commandOf(name: string, data: unknown): Command {
    const { game, spectates, status } = this.#parts;
    if (spectates) fail("bad_command", "A spectator has no commands. Join without spectate.");
    if (status() === "closed") fail("closed", "The room is closed. Join again.");
    return commandOf(game, name, data);
  }
}
