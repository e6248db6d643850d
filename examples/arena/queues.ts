/** What Play now finds: a match of three rounds, which bots fill until people come. */
export const queues = { casual: { payload: { rounds: 3 } } };
