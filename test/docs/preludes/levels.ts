export type Vector3 = { x: number; y: number; z: number };
export declare const floorGeometry: never;
