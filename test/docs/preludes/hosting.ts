export interface State {
  ships: Map<number, { shield: number }>;
}
export const someGame = {
  name: "ships",
  tickRate: 30,
  maxPlayers: 4,
  input: {},
  setup: (): State => ({ ships: new Map() }),
  step() {},
};
