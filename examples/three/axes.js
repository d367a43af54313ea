// Zoneline's height is z. In glTF and three.js it is y.

import { Vector3 } from "three";

/** @typedef {{x: number, y: number, z: number}} Point */

/** @param {Point} point */
export const toScene = ({ x, y, z }) => new Vector3(x, z, y);

/** @type {(vector: Vector3) => Point} */
export const toZone = ({ x, y, z }) => ({ x, y: z, z: y });

/** A heading turns from x towards the scene's z, which is the other way than `rotation.y`. @param {number} heading */
export const toRotation = (heading) => -heading;
