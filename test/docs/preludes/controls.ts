export declare const leftHalf: HTMLElement;
export declare const dashButton: HTMLElement;
export declare const shipOnScreen: { x: number; y: number };
