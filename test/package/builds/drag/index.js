const { sin } = Math;

export const wave = (x) => [1, 2, 3, 4, 5, 6, 7, 8].map((i) => sin(x + i / 9));
export const drag = (speed) => [1, 2, 3, 4, 5, 6, 7, 8].map((i) => Math.pow(speed, 1 + i / 9));
