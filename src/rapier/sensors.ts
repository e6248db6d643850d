// By default Rapier tests a kinematic body only against dynamic ones, so a character would walk
// through a coin unnoticed.
import type { Module, Rapier } from "./engine.ts";

/**
 * A world's sensors notice kinematic bodies once it has "characters". Those of a match that release
 * 0.2.0 began keep to "rapier", since its recorded frames did. A rule is stored by its place here.
 */
export const SENSOR_RULES = ["rapier", "no characters", "characters"] as const;
export type SensorRule = (typeof SENSOR_RULES)[number];

const hasDefaultTypes = (rapier: Module, collider: Rapier.Collider): boolean =>
  collider.activeCollisionTypes() === rapier.ActiveCollisionTypes.DEFAULT;

/** The rule after `character` has been moved. A game that sets its collision types has chosen. */
export const withCharacter = (
  rapier: Module,
  rule: SensorRule,
  character: Rapier.RigidBody,
): SensorRule =>
  rule === "no characters" && hasDefaultTypes(rapier, character.collider(0)) ? "characters" : rule;

/** It is the sensors that change, or a character would also make contacts with every wall. */
export function widenSensors(rapier: Module, world: Rapier.World): void {
  world.colliders.forEach((collider) => {
    if (!collider.isSensor() || !hasDefaultTypes(rapier, collider)) return;
    if (!collider.parent()?.isDynamic()) {
      collider.setActiveCollisionTypes(rapier.ActiveCollisionTypes.ALL);
    }
  });
}
