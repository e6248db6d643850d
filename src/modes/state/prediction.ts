import { same } from "../../base/equal.ts";
import type { Outbox } from "../../client-sdk/input/outbox.ts";
import type { ClientParts } from "../../client-sdk/mode.ts";
import { Prediction } from "../../client-sdk/prediction.ts";
import type { Presenter } from "../../client-sdk/presentation/presenter.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Command } from "../../sim/record.ts";
import { InventedDraw, type Simulation } from "../../sim/simulation.ts";

/** A prediction from a state that may hold unsettled inputs, and without the room's generator. */
export class StatePrediction extends Prediction {
  /** The last of this player's inputs that the head holds, though the room may not have settled it. */
  includedSeq = 0;
  readonly #outbox: Outbox;
  readonly #rewound: () => void;
  /** The player's commands that draw a random number which only the room knows. */
  readonly #unpredictable = new WeakSet<Command>();
  /** The player's commands in the last guess, which has no one else's. */
  #guessedCommands: readonly Command[] = [];
  /** An earlier frame of the prediction drew such a number, and all since may hang on it. */
  #invented = false;

  /** `rewound` is called when the prediction starts over, and all effects have been put in doubt. */
  constructor(head: Simulation, client: ClientParts, presenter: Presenter, rewound: () => void) {
    super(head, client, presenter);
    this.#outbox = client.outbox;
    this.#rewound = rewound;
  }

  override rewind(): void {
    super.rewind();
    for (const entry of this.#outbox.entries) {
      entry.guessed = entry.seq > 0 && entry.seq <= this.includedSeq;
    }
    this.#invented = false;
    this.#rewound();
  }

  override stepped(predicted: Simulation, emitted: Emission[]): void {
    super.stepped(
      predicted,
      this.#invented ? emitted.map((emission) => ({ ...emission, invented: true })) : emitted,
    );
    this.#invented ||= !same(predicted.checkpoint, this.timeline.confirmed.checkpoint);
  }

  leavesOut(place: number, thrown: unknown): boolean {
    if (!((thrown as Error).cause instanceof InventedDraw)) return false;
    this.#unpredictable.add(this.#guessedCommands[place] as Command);
    return true;
  }

  protected override predictable(commands: readonly Command[]): readonly Command[] {
    this.#guessedCommands = commands.filter((command) => !this.#unpredictable.has(command));
    return this.#guessedCommands;
  }
}
