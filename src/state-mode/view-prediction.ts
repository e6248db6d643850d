import type { Outbox } from "../client-sdk/input/outbox.ts";
import { Prediction } from "../client-sdk/prediction.ts";
import type { Presenter } from "../client-sdk/presentation/presenter.ts";
import type { Simulation } from "../sim/simulation.ts";

/** Predicts from the room's head, which may hold inputs that the room has yet to commit. */
export class ViewPrediction extends Prediction {
  /** The last of this player's inputs that the head holds. */
  includedSeq = 0;
  readonly #outbox: Outbox;
  readonly #rewound: () => void;

  constructor(head: Simulation, outbox: Outbox, presenter: Presenter, rewound: () => void) {
    super(head, outbox, presenter);
    this.#outbox = outbox;
    this.#rewound = rewound;
  }

  override rewind(): void {
    super.rewind();
    for (const entry of this.#outbox.entries)
      entry.guessed = entry.seq > 0 && entry.seq <= this.includedSeq;
    this.#rewound();
  }
}
